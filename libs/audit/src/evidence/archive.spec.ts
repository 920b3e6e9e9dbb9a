import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { zipOf } from '../../../../test/support/pack-files.js';
import { temporaryFolder } from '../../../../tools/harness/program.js';
import { Archive } from './archive.js';
import { PackFault } from './fault.js';

const folder = temporaryFolder();
afterAll(() => rmSync(folder, { recursive: true }));

async function linesIn(zip) {
  const file = `${folder}/${randomUUID()}.zip`;
  writeFileSync(file, zip);
  const archive = await Archive.open(file).finally(() => rmSync(file, { force: true }));
  try {
    const lines = [];
    for await (const line of archive.lines('lines', 100_000)) lines.push(String(line));
    return lines;
  } finally {
    archive.close();
  }
}

const packOf = (lines, compress) =>
  zipOf({ 'manifest.json': '{}', lines: lines.map((line) => `${line}\n`).join('') }, { compress });

it('reads the lines that were zipped, wherever a chunk ends', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.nat(20_000)), fc.boolean(), async (lengths, compress) => {
      const lines = lengths.map((length) => 'é'.repeat(length));
      expect(await linesIn(await packOf(lines, compress))).toEqual(lines);
    }),
    fuzz(10),
  ));

it.each([false, true])(
  'fails only with a PackFault on damage (compressed: %s)',
  async (compress) => {
    const zip = await packOf(['a', 'b'], compress);
    const damage = fc.tuple(fc.noBias(fc.nat(zip.length - 1)), fc.nat(255));
    await fc.assert(
      fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 4 }), async (damages) => {
        const damaged = Buffer.from(zip);
        for (const [at, byte] of damages) damaged[at] = byte;
        await linesIn(damaged).catch((error) => expect(error).toBeInstanceOf(PackFault));
      }),
      fuzz(30),
    );
  },
);
