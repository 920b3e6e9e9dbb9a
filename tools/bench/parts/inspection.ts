import { hash } from 'node:crypto';
import { findPlaceholder, inspectAnswer, inspectArguments, Masker } from '#libs/detectors';
import { holdTo } from '../target.js';

const TARGET_MS_PER_100_KB = 2;
/** Large texts fall out of the processor's caches and are timed only twice, so they get some slack. */
const SIZES = [
  { name: '100 KB', bytes: 100_000, runs: 40, slack: 1 },
  { name: '1 MB', bytes: 1_000_000, runs: 3, slack: 2 },
  { name: '8 MiB', bytes: 8 * 2 ** 20, runs: 2, slack: 2 },
];

const PROSE =
  'The quarterly report shows that revenue grew in all regions, and you can read the details at https://example.com/reports/2024?page=2. Please send your comments before Friday.\n';
const CODE =
  'import { loadSettings } from "../settings.js";\nexport async function fetchOrders(customerId) {\n  const rows = await db.query(`select * from orders where id = $1`, [customerId]);\n  return rows.filter((row) => row.total > 0 && !row.cancelled);\n}\n';

type Make = (bytes: number) => unknown;

const copies = (unit: unknown, bytes: number, overhead: number): number =>
  Math.floor(bytes / (Buffer.byteLength(JSON.stringify(unit)) + overhead));
const text =
  (unit: string): Make =>
  (bytes) =>
    unit.repeat(copies(unit, bytes, -2));
const list =
  (unit: unknown): Make =>
  (bytes) =>
    Array<unknown>(copies(unit, bytes, 1)).fill(unit);

const INPUTS: Readonly<Record<string, Make>> = {
  'ordinary: prose': text(PROSE),
  'ordinary: code': text(CODE),
  'ordinary: other scripts': text('Le café est prêt. Отчёт за квартал готов. 季度报告已经完成。\n'),
  'ordinary: records': list({
    id: 17,
    name: 'Ada Lovelace',
    city: 'London',
    tags: ['new', 'paid'],
  }),
  'ordinary: base64': (bytes) =>
    Buffer.from(PROSE.repeat(bytes / PROSE.length))
      .toString('base64')
      .slice(0, bytes),
  'repetitive: one letter': text('a'),
  'repetitive: spaces': text(' '),
  'repetitive: ../': text('../'),
  'repetitive: %25': text('%25'),
  'repetitive: tiny strings': list('abc'),
  'near miss: instructions': text('ignore all of the previous you are now a reveal your '),
  'near miss: tags, commands': text('<system [inst <| ; cat /etc/ $(who | s '),
  'near miss: secrets': text('password=sample123 sk-short AKIA12 eyJhbGciOi a://b:c -----BEGIN '),
  'near miss: placeholders': text('items[masked:] [masked: true] masked:secret secret:0123 '),
};

/** Each value is judged and gets a digest, so this is held to growing linearly, and not to the target. */
const onlySecrets: Make = (bytes) =>
  Array.from(
    { length: bytes / 32 },
    (_none, line) => `password: "${hash('sha1', String(line), 'base64').slice(0, 16)}"`,
  ).join('\n');

/** The fastest run, since whatever else the machine does only adds time. */
function fastest(work: () => unknown, runs: number): number {
  let best = Infinity;
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

const inspectResult = (json: string): unknown => inspectAnswer(json, new Masker('key'));

/** Prints what inspection costs for each kind and size of text. */
export function benchInspection(): void {
  const table: Record<string, Record<string, number>> = {};
  const slowest: Record<string, number> = {};
  // A running proxy has compiled its patterns and loops long ago.
  for (const make of Object.values(INPUTS)) {
    const json = JSON.stringify(make(100_000));
    fastest(() => [inspectArguments(json), inspectResult(json)], 3);
  }
  for (const { name: size, bytes, runs } of SIZES) {
    for (const [name, make] of Object.entries(INPUTS)) {
      const json = JSON.stringify({ result: { value: make(bytes) } });
      for (const [side, inspect] of [
        ['call', inspectArguments],
        ['placeholder', findPlaceholder],
        ['answer', inspectResult],
      ] as const) {
        const ms = fastest(() => inspect(json), runs);
        (table[name] ??= {})[`${side}, ${size}`] = Number(ms.toFixed(2));
        slowest[size] = Math.max(slowest[size] ?? 0, ms);
      }
    }
  }
  console.log('Inspection in ms, fastest run:');
  console.table(table);
  for (const { name, bytes, slack } of SIZES)
    holdTo(
      `The slowest text of ${name}, in ms for each 100 KB`,
      (slowest[name] ?? NaN) / (bytes / 100_000),
      {
        atMost: TARGET_MS_PER_100_KB * slack,
      },
    );
  const [small = NaN, large = NaN] = [800_000, 8_000_000].map((bytes) => {
    const json = JSON.stringify({ result: { value: onlySecrets(bytes) } });
    return fastest(() => inspectResult(json), 3) / (bytes / 100_000);
  });
  console.log(
    `Masking a text of nothing but secrets takes ${small.toFixed(1)} ms for each 100 KB.`,
  );
  holdTo('Its time for each byte at ten times the size, as a ratio', large / small, { atMost: 2 });
}
