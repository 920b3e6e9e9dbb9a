import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { jest } from '@jest/globals';
import { random } from '../../../test/support/secrets.js';
import { measureFalseAlarms } from './false-alarms.js';

const PASSWORD = random('password', 20);
let folder;

beforeEach(() => (folder = mkdtempSync(path.join(tmpdir(), 'false-alarms-'))));
afterEach(() => {
  jest.restoreAllMocks();
  process.exitCode = 0;
  rmSync(folder, { recursive: true });
});

function measure(files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  const [log, error, table] = ['log', 'error', 'table'].map((method) =>
    jest.spyOn(console, method).mockImplementation(() => {}),
  );
  measureFalseAlarms(folder);
  return {
    text: [...log.mock.calls, ...error.mock.calls].join('\n'),
    table: table.mock.calls[0]?.[0],
  };
}

test('a folder of files is reported by file, line and kind, and never by value', () => {
  symlinkSync(folder, path.join(folder, 'loop'));
  const { text, table } = measure({
    'config/app/.env': `PORT=80\nDB_PASSWORD=${PASSWORD}\n`,
    'SECURITY.md': 'A request for ../../../etc/passwd is refused.\n',
    'copy.yaml': 'password: [masked:secret:7f3a9c21d0]\n',
    'logo.png': Buffer.from(`\0password=${PASSWORD}`),
  });
  expect(text).toContain('Changed: "config/app/.env", line 2 (env_secret)');
  expect(text).toContain('Refused: "copy.yaml" (masked_value)');
  expect(text).not.toContain(PASSWORD);
  expect(table).toMatchObject({
    'files changed when read': { count: 1, of: 3 },
    'files refused when written': { count: 1, of: 3 },
  });
  expect(process.exitCode).toBe(1);
});

test('a folder with calls, tools and results is read as recorded traffic', () => {
  const { table } = measure({
    'calls.jsonl': '{"arguments":{"path":"a.txt"}}\n',
    'tools.jsonl': '{"tool":{"name":"read"}}\n',
    'results.jsonl': `{"text":"Done."}\n{"text":"password: ${PASSWORD}"}\n`,
  });
  expect(table).toMatchObject({
    'results changed': { count: 1, of: 2 },
    'calls blocked': { count: 0 },
  });
});

test('a folder without text files is an error', () => {
  expect(measure({}).text).toContain('There is no text file');
  expect(process.exitCode).toBe(1);
});
