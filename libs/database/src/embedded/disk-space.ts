import { existsSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import path from 'node:path';

const MIB = 2 ** 20;
/** A new segment of the write-ahead log, which is 16 MiB, and some pages. */
const TO_OPEN_MIB = 20;
/** The empty cluster and its first tables. */
const TO_CREATE_MIB = 60;

async function freeBytes(folder: string): Promise<number> {
  if (!existsSync(folder)) return freeBytes(path.dirname(folder));
  const { bsize, blocks, bfree, bavail } = await statfs(folder);
  // Some network file systems give no figures.
  if (blocks === 0) return Infinity;
  return bsize * (process.getuid?.() === 0 ? bfree : bavail);
}

/** How far the disk falls short of what the database in `dataDir` needs to open, if it does. */
export async function diskShortfall(dataDir: string): Promise<string | undefined> {
  const cluster = path.join(dataDir, 'database');
  const needed = existsSync(cluster) ? TO_OPEN_MIB : TO_CREATE_MIB;
  const free = Math.floor((await freeBytes(cluster)) / MIB);
  if (free >= needed) return undefined;
  return `${dataDir} has ${free} MiB free, and the database needs ${needed} MiB`;
}
