import { readdirSync, readFileSync } from 'node:fs';
import { variables } from '../../libs/platform/src/config/variables.js';
import { GENERATED, withGenerated } from './pages.js';

it.each(Object.entries(GENERATED))(
  '%s is current (run `npm run docs` if not)',
  async (page, generate) => {
    expect(readFileSync(page, 'utf8')).toBe(withGenerated(page, await generate()));
  },
);

// These two are found in the source text, where a new way of writing one could hide it.
it('lists every variable', () => {
  const page = readFileSync('docs/reference/variables.md', 'utf8');
  expect(Object.keys(variables.shape).filter((name) => !page.includes(`| \`${name}\` |`))).toEqual(
    [],
  );
});

it('lists every metric', () => {
  const folder = 'libs/platform/src/telemetry/metrics';
  const source = readdirSync(folder).map((file) => readFileSync(`${folder}/${file}`, 'utf8'));
  const page = readFileSync('docs/reference/metrics.md', 'utf8');
  expect(
    source
      .join()
      .match(/gatehouse_\w+/g)
      .filter((name) => !page.includes(`| \`${name}\` |`)),
  ).toEqual([]);
});
