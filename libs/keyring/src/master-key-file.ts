import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { StartupError, type MasterKey } from '#libs/platform/config';
import { syncPath } from '#libs/platform/storage';

const CURRENT = 'master.key';
const PREVIOUS = 'master.key.previous';

async function read(file: string): Promise<Buffer | undefined> {
  if (!existsSync(file)) return undefined;
  const key = Buffer.from((await readFile(file, 'utf8')).trim(), 'base64');
  if (key.length === 32) return key;
  throw new StartupError(`${file} must hold the master key: 32 bytes in base64.`);
}

/** It is on the disk, whole, before anything is wrapped with it. */
async function write(file: string, key: Buffer): Promise<void> {
  await writeFile(`${file}.partial`, `${key.toString('base64')}\n`, { mode: 0o600, flush: true });
  await rename(`${file}.partial`, file);
  await syncPath(path.dirname(file));
}

/** The generated key in the data directory, if there is one. */
export async function masterKeyIn(dataDir: string): Promise<MasterKey | undefined> {
  const current = await read(path.join(dataDir, CURRENT));
  return current && { current, previous: await read(path.join(dataDir, PREVIOUS)) };
}

/** The key that it replaces is saved first, so that a kill at any point loses neither. */
export async function generateMasterKey(dataDir: string, previous?: Buffer): Promise<MasterKey> {
  // Backups may still need it.
  const older = await read(path.join(dataDir, PREVIOUS));
  if (older && previous && !older.equals(previous))
    await write(path.join(dataDir, `${CURRENT}.${Date.now()}`), older);
  if (previous) await write(path.join(dataDir, PREVIOUS), previous);
  const current = randomBytes(32);
  await write(path.join(dataDir, CURRENT), current);
  return { current, previous };
}
