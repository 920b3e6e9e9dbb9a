import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { mkdir, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { writeClientTypes } from './client-types.js';

process.chdir(path.join(import.meta.dirname, '../..'));

const UNCHECKED = 'tsconfig.unchecked.json';
const SETTINGS = ['nest-cli.json', 'tsconfig.json', UNCHECKED];

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (source) =>
  statSync(source).isDirectory()
    ? [source, ...readdirSync(source, { recursive: true }).map((name) => path.join(source, name))]
    : [source];

/** Every test command builds first, so a step whose sources have not changed is passed over. */
async function step(name, sources, work) {
  const stamp = `dist/.built-${name}`;
  const files = ['package-lock.json', ...sources].flatMap(within);
  if (files.every((file) => changedAt(file) < changedAt(stamp))) return;
  const began = new Date();
  await work();
  await mkdir('dist', { recursive: true });
  await writeFile(stamp, '');
  await utimes(stamp, began, began);
}

const node = (...args) => promisify(execFile)(process.execPath, args);

try {
  await step('client', ['docs/openapi.json', 'tools/build'], writeClientTypes);
  await Promise.all([
    step('apps', ['apps', 'libs', 'migrations', 'tools', ...SETTINGS], async () => {
      await node('node_modules/@nestjs/cli/bin/nest.js', 'build', '--path', UNCHECKED);
      await node('dist/libs/database/src/embedded/build-template.js');
    }),
    step('console', ['apps/console', 'libs'], () =>
      node('node_modules/vite/bin/vite.js', 'build', 'apps/console'),
    ),
  ]);
} catch (error) {
  console.error(error.cmd ? `${error.stdout}${error.stderr}` : error);
  process.exit(1);
}
