import { chmodSync, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT, temporaryFolder } from '../../tools/harness/program.js';

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

export const preload = (file) => `--require ${JSON.stringify(path.join(ROOT, file))}`;

function libfaketime() {
  const found = readdirSync('/usr/lib')
    .map((folder) => `/usr/lib/${folder}/faketime/libfaketime.so.1`)
    .find((file) => existsSync(file));
  if (!found) throw new Error("These tests need Debian's package libfaketime.");
  return found;
}

/** A wall clock that a test can set, for the processes that get its variables. */
export class Clock {
  folder = temporaryFolder();
  offsetMs = 0;

  constructor(offsetMs = 0) {
    // PostgreSQL may run as another user.
    chmodSync(this.folder, 0o755);
    this.set(offsetMs);
  }

  /** From now on it is this far ahead of the true time. */
  set(offsetMs) {
    const seconds = Math.round(offsetMs / 1000);
    this.offsetMs = seconds * 1000;
    const files = { node: this.offsetMs, faketime: `${seconds < 0 ? '' : '+'}${seconds}` };
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(`${this.folder}/next`, `${content}\n`);
      renameSync(`${this.folder}/next`, `${this.folder}/${name}`);
    }
  }

  now() {
    return Date.now() + this.offsetMs;
  }

  get forNode() {
    return {
      NODE_OPTIONS: preload('test/support/shift-clock.cjs'),
      CLOCK_FILE: `${this.folder}/node`,
    };
  }

  get forPostgres() {
    return {
      LD_PRELOAD: libfaketime(),
      FAKETIME_TIMESTAMP_FILE: `${this.folder}/faketime`,
      FAKETIME_NO_CACHE: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      NO_FAKE_STAT: '1',
    };
  }

  /** Restarts the server on this clock. */
  async drive(postgres) {
    await postgres.stop();
    postgres.options.env = { ...process.env, ...this.forPostgres };
    await postgres.start();
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
