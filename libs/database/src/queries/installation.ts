import type { InstallationReader } from '#libs/platform/telemetry';
import type { Database, TenantTransaction } from '../database.js';

/** The time that has surely come, whatever a clock has lately shown. It is 1970 until a worker has run. */
export async function confirmedTime(database: Database): Promise<Date> {
  const [row] = await database.acrossTenants<{ time: Date | null }>(
    'SELECT confirmed_time() AS time',
  );
  return row?.time ?? new Date(0);
}

/** For how long workers have run in all. No step of a wall clock changes it. */
export async function runningMs({ manager }: TenantTransaction): Promise<number> {
  const [{ ms }] = await manager.query<[{ ms: number }]>('SELECT running_ms() AS ms');
  return ms;
}

export const installationReader = (database: Database): InstallationReader => ({
  figures: () =>
    database.acrossTenants('SELECT * FROM installation_figures($1), siem_figures()', [new Date()]),
  oldestWaitingEvents: () => database.acrossTenants('SELECT * FROM oldest_waiting_events()'),
});
