import { existsSync, rmSync } from 'node:fs';
import { constants, cp, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { isLocked, diskShortfall, startEmbeddedDatabase } from '#libs/database/embedded';
import { describeError } from '#libs/platform/log';
import { checkDatabase, embeddedDatabase, fullDisk, type DatabaseReport } from './database.js';
import { failed } from './finding.js';

export interface EmbeddedReport extends DatabaseReport {
  readonly close?: () => Promise<void>;
}

/** It opens a copy: opening the database itself would write to it, and keep `start` out meanwhile. */
export async function checkEmbedded(dataDir: string): Promise<EmbeddedReport> {
  const cluster = path.join(dataDir, 'database');
  const absence = existsSync(cluster) ? undefined : 'fresh';
  // The check of the data directory says what is wrong with one that cannot be looked at.
  const lack = await diskShortfall(dataDir).catch(() => undefined);
  if (lack) return { absence, findings: [fullDisk(lack)] };
  if (absence) return { absence, findings: [embeddedDatabase('will be made at the first start')] };
  // Between a crash of the database and its recovery, only the first of these is held.
  if ((await isLocked(dataDir, 'start.lock')) || (await isLocked(dataDir, 'database.lock')))
    return { absence: 'held', findings: [embeddedDatabase('is held by a running Gatehouse')] };

  const scratch = await mkdtemp(path.join(tmpdir(), 'gatehouse-doctor-'));
  const removeCopy = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  process.once('exit', removeCopy);
  try {
    // Without its mark, the folder would be taken for a place to make a new database in.
    if (!existsSync(path.join(cluster, 'PG_VERSION'))) throw new Error('PG_VERSION is missing');
    const options = { recursive: true, dereference: true, mode: constants.COPYFILE_FICLONE };
    await cp(cluster, path.join(scratch, 'database'), options);
    const copy = await startEmbeddedDatabase(scratch);
    return { ...(await checkDatabase(copy.url, true)), close: () => copy.stop() };
  } catch (error) {
    removeCopy();
    const fix = `Check that this user may read it, and that ${tmpdir()} has room for a copy. If it is damaged, restore it (docs/operations/back-up-and-restore.md).`;
    const message = `A copy of ${cluster} does not open: ${describeError(error)}.`;
    return { findings: [failed('database', message, fix)] };
  }
}
