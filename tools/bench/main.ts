import { statSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { benchApprovals } from './parts/approvals.js';
import { benchAudit } from './parts/audit.js';
import { benchCalls } from './parts/calls.js';
import { benchConnector } from './parts/connector.js';
import { measureFalseAlarms } from './parts/false-alarms.js';
import { benchInspection } from './parts/inspection.js';
import { benchMemory } from './parts/memory.js';
import { benchNeighbours } from './parts/neighbours.js';
import { benchReplay } from './parts/replay.js';
import { measureSearchQuality } from './parts/search-quality.js';
import { benchSearch } from './parts/search.js';
import { benchTenants } from './parts/tenants.js';
import { benchTokens } from './parts/tokens.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    events: { type: 'string', default: '1000000' },
    minutes: { type: 'string', default: '10' },
    corpus: { type: 'string' },
  },
});

const PARTS: Record<string, () => unknown> = {
  calls: benchCalls,
  tenants: benchTenants,
  neighbours: benchNeighbours,
  memory: () => benchMemory(Number(values.minutes)),
  connector: benchConnector,
  tokens: benchTokens,
  approvals: benchApprovals,
  inspection: benchInspection,
  replay: benchReplay,
  search: benchSearch,
  'search-quality': () => measureSearchQuality(folder),
  console: () => benchAudit(Number(values.events), true),
  audit: () => benchAudit(Number(values.events), false),
  'false-alarms': () => measureFalseAlarms(folder),
};
const BY_DEFAULT = ['calls', 'tenants', 'neighbours', 'search', 'connector', 'memory'];

// A folder may follow these parts, in place of `--corpus`.
const named = positionals.find(
  (word, nth) =>
    ['false-alarms', 'search-quality'].includes(positionals[nth - 1] ?? '') &&
    !Object.hasOwn(PARTS, word),
);
const folder = named ?? values.corpus ?? '.';
if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
  console.error(`There is no folder "${folder}".`);
  process.exit(1);
}

const chosen = positionals.length > 0 ? positionals.filter((word) => word !== named) : BY_DEFAULT;
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
  process.exit(1);
}

console.log(`Node ${process.version}, ${cpus().length} cores (${cpus()[0]?.model})`);
for (const name of chosen) {
  console.log(`\n## ${name}`);
  await PARTS[name]?.();
}
