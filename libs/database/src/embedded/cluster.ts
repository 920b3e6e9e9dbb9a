import { existsSync } from 'node:fs';
import { readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { syncPath, syncTree } from '#libs/platform/storage';
import { TEMPLATE_FILE } from './template.js';

export const clusterIn = (dataDir: string): string => path.join(dataDir, 'database');

/** Unpacked aside, so that an interrupted first start leaves no half-made cluster. */
export async function createCluster(dataDir: string): Promise<void> {
  const partial = `${clusterIn(dataDir)}.partial`;
  const removePartial = (): Promise<void> => rm(partial, { recursive: true, force: true });
  await removePartial();
  try {
    const loadDataDir = new Blob([await readFile(TEMPLATE_FILE)], { type: 'application/gzip' });
    await (await PGlite.create(partial, { loadDataDir })).close();
    await syncTree(partial);
    await rename(partial, clusterIn(dataDir));
  } finally {
    await removePartial();
  }
  await markSynced(dataDir);
}

/** Nothing writes this file again, so it changes only when the cluster is copied or restored. */
async function identityOf(dataDir: string): Promise<string> {
  const { ino, ctimeMs } = await stat(path.join(clusterIn(dataDir), 'PG_VERSION'));
  return `${ino} ${ctimeMs}\n`;
}

const markIn = (dataDir: string): string => path.join(dataDir, 'database.synced');

async function markSynced(dataDir: string): Promise<void> {
  await syncPath(dataDir);
  await writeFile(markIn(dataDir), await identityOf(dataDir));
}

/**
 * PostgreSQL syncs what it changes, and takes the rest to be on the disk. That is not so of a fresh copy, or of a
 * data directory that was written without fsync. Each is synced once, since a thousand syncs are slow on some disks.
 */
export async function syncIfNewHere(dataDir: string): Promise<void> {
  const mark = markIn(dataDir);
  if (existsSync(mark) && (await readFile(mark, 'utf8')) === (await identityOf(dataDir))) return;
  for (const name of await readdir(dataDir)) {
    if (name.startsWith('master.key')) await syncPath(path.join(dataDir, name));
    if (['database', 'checkpoints', 'reports'].includes(name))
      await syncTree(path.join(dataDir, name));
  }
  await markSynced(dataDir);
}
