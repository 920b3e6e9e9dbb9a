import { rm } from 'node:fs/promises';
import path from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { SyncingFS } from './fsync.js';

const START_PARAMS = [
  // -F turns fsync off.
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
  ...[
    'fsync=on',
    // PGlite's fdatasync does nothing.
    'wal_sync_method=fsync',
    'synchronous_commit=on',
    'full_page_writes=on',
    // Its fallocate reserves nothing, so a full disk would show only at the next checkpoint.
    'file_extend_method=write_zeros',
  ].flatMap((setting) => ['-c', setting]),
];

/** The status with which PGlite leaves a statement after an ordinary SQL error. */
const SQL_ERROR = 100;
/** All that PGlite calls to run a message. */
const ENTRY_POINTS = [
  '_PostgresMainLoopOnce',
  '_PostgresMainLongJmp',
  '_PostgresSendReadyForQueryIfNecessary',
] as const;

/**
 * Opens a cluster that no other process has open. `crash` must end the process: PGlite itself swallows a PANIC or
 * any other trap, and carries on with a backend that then hangs or answers wrongly.
 */
export async function openEngine(
  cluster: string,
  crash: (cause: string) => never,
): Promise<PGlite> {
  let fatalError: string | undefined;
  const onStderr = (line: string): boolean => {
    fatalError ??= /^\S+ \S+ \S+ \[\d+\] (?:PANIC|FATAL): +(.*)/.exec(line)?.[1];
    return false;
  };

  // A power cut or a full disk can leave it empty, and PostgreSQL then refuses to start.
  await rm(path.join(cluster, 'postmaster.pid'), { force: true });
  const database = await PGlite.create({
    fs: new SyncingFS(cluster),
    startParams: START_PARAMS,
    onStderr,
  }).catch((error: unknown) => {
    throw fatalError ? new Error(fatalError) : error;
  });

  for (const name of ENTRY_POINTS) {
    const run = database.Module[name];
    database.Module[name] = () => {
      try {
        run();
      } catch (error) {
        if (name === ENTRY_POINTS[0] && (error as { status?: number }).status === SQL_ERROR)
          throw error;
        crash(fatalError ?? (error instanceof Error ? error.message : JSON.stringify(error)));
      }
    };
  }
  return database;
}
