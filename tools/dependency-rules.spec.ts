import { execFile } from 'node:child_process';
import { copyFile, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

// Each file holds one import, and breaks these rules. They stand in a small project with the real settings.
// prettier-ignore
const CASES = [
  ['apps/api/src/uses-lib.ts', "import '#libs/audit'", []],
  ['apps/cli/src/starts-app.ts', "import '../../proxy/src/main.js'", []],
  ['libs/policy/src/uses-base.ts', "import '#libs/base/json'", []],
  ['libs/policy/src/uses-zod.ts', "import 'zod'", []],
  ['apps/api/src/uses-app.ts', "await import('../../proxy/src/main.js')", ['apps-apart']],
  ['libs/audit/src/uses-app.ts', "export * from '../../../apps/proxy/src/main.js'", ['apps-apart']],
  ['apps/api/src/reaches-in.ts', "import '../../../libs/audit/src/index.js'", ['entry-points']],
  ['libs/audit/src/reaches-in.ts', "import '../../base/src/json/index.js'", ['entry-points']],
  ['libs/database/src/upward.ts', "import type { T } from '#libs/audit'", ['lib-order']],
  ['libs/api-client/src/too-much.ts', "import '#libs/detectors'", ['lib-order']],
  ['libs/unlisted/src/index.ts', "import '#libs/base/json'", ['lib-listed']],
  ['libs/policy/src/reads.ts', "import 'node:fs'", ['pure-libs']],
  ['libs/detectors/src/queries.ts', "import 'pg'", ['pure-libs']],
  ['libs/policy/src/constraints/sql-wasm.ts', "import 'node:net'", ['pure-libs']],
  ['apps/proxy/src/uses-nest.ts', "import '#libs/nest'", ['nest-contained']],
  ['apps/proxy/src/http/down.ts', "import '../sessions/session.js'", []],
  ['apps/proxy/src/upstream/up.ts', "import type { T } from '../sessions/session.js'", ['proxy-order']],
  ['apps/proxy/src/http/aside.ts', "import '../unlisted.js'", ['proxy-order']],
  ['apps/api/src/uses-tool.ts', "import '../../../tools/tool.js'", ['shipped-only']],
  ['apps/api/src/migrates.ts', "import '../../../migrations/index.js'", ['migrations-private']],
  ['apps/api/src/lost.ts', "import '#libs/missing'", ['resolvable']],
  ['libs/mcp/src/index.ts', "import type { T } from '#libs/mcp/sandbox'", ['no-cycle']],
  ['libs/mcp/src/sandbox/index.ts', "import type { T } from '../index.js'", ['no-cycle']],
] as const;

const EMPTY = [
  'apps/proxy/src/main.ts',
  'apps/proxy/src/sessions/session.ts',
  'apps/proxy/src/unlisted.ts',
  'libs/audit/src/index.ts',
  'libs/base/src/json/index.ts',
  'libs/detectors/src/index.ts',
  'libs/nest/src/index.ts',
  'migrations/index.ts',
  'node_modules/pg/index.js',
  'node_modules/zod/index.js',
  'tools/tool.ts',
];

let project, modules;

beforeAll(async () => {
  project = await mkdtemp(path.join(tmpdir(), 'gatehouse-rules-'));
  for (const [file, text = ''] of [...CASES, ...EMPTY.map((file) => [file])]) {
    await mkdir(path.dirname(path.join(project, file)), { recursive: true });
    await writeFile(path.join(project, file), text);
  }
  for (const file of ['package.json', '.dependency-cruiser.js'])
    await copyFile(file, path.join(project, file));
  const { stdout } = await promisify(execFile)(
    path.resolve('node_modules/.bin/depcruise'),
    ['--output-type=json', 'apps', 'libs'],
    { cwd: project },
  );
  ({ modules } = JSON.parse(stdout));
});

afterAll(() => rm(project, { recursive: true }));

it.each(CASES)('in %s, %s breaks %j', (file, _, broken) => {
  const { dependencies } = modules.find(({ source }) => source === file);
  expect(dependencies.map(({ rules = [] }) => rules.map(({ name }) => name))).toEqual([broken]);
});
