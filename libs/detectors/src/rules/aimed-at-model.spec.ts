import { IN_ANSWERS } from './aimed-at-model.js';

describe('the rules for text aimed at a model', () => {
  it('stay under the 20 KB beyond which V8 stops optimising a pattern', () => {
    for (const { pattern } of IN_ANSWERS) expect(pattern.source.length).toBeLessThan(20 * 1024);
  });
});
