import { jest } from '@jest/globals';
import { ANSWERED, begin } from './step.js';

it('runs steps in order until one stops', async () => {
  const start = begin(async (text) => `${text}a`).next((text) => `${text}b`);
  const later = jest.fn();
  expect(
    await start
      .next(async () => ANSWERED)
      .next(later)
      .run(''),
  ).toBe(ANSWERED);
  expect(later).not.toHaveBeenCalled();
  expect(await start.run('')).toBe('ab');
});
