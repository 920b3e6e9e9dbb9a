import type { EntityManager } from 'typeorm';
import { lockName, type Database } from '#libs/database';
import { withReadings, type ClockSpan } from './spans.js';

/** By how many milliseconds each wall clock has moved since the last reading, beyond the time that has passed. */
export type ClockSteps = Record<'worker' | 'database', number>;

interface ClockReading {
  readonly runningMs: number;
  readonly monotonic: number;
  readonly worker: number;
  readonly database: number;
}

/** Also a monotonic clock can jump, as when a virtual machine is resumed. */
const MOST_IN_ONE_READING_MS = 60_000;

/** `clock_is_steady()` has the same five minutes. */
const LEAST_UNSTEADY_STEP_MS = 5 * 60_000;
/** Time for a wrong clock to be set right, as on a machine that starts before NTP has answered. */
const STEADY_AFTER_MS = 15 * 60_000;

const COLUMNS = `start_ms AS "startMs", end_ms AS "endMs",
  lowest_offset_ms AS "lowestOffsetMs", highest_offset_ms AS "highestOffsetMs"`;

export const readSpans = (manager: EntityManager): Promise<ClockSpan[]> =>
  manager.query(`SELECT ${COLUMNS} FROM clock_spans ORDER BY start_ms`);

/** Tenants may have stored much before the first worker runs, whose clock must not be the only witness. */
async function signUpTimes(manager: EntityManager): Promise<number[]> {
  const [{ first }] = await manager.query<[{ first: Date | null }]>(
    `SELECT min("createdAt") AS first FROM tenants_after('', NULL, NULL)`,
  );
  return first ? [first.getTime()] : [];
}

/**
 * Counts the time in which a worker runs. It advances no faster than a worker's monotonic clock, however
 * many workers count, and no faster than the database's clock.
 */
export class RunningTime {
  private last: ClockReading | undefined;

  constructor(private readonly database: Database) {}

  async advance(): Promise<ClockSteps> {
    const { reading, steps } = await this.database.forTenant('', async ({ manager }) => {
      await lockName(manager, 'running-time');
      const [[span], [{ time }]] = [
        await manager.query<(ClockSpan & { readAt: Date; steadyFromMs: number })[]>(
          `SELECT ${COLUMNS}, read_at AS "readAt", steady_from_ms AS "steadyFromMs"
           FROM clock_spans ORDER BY start_ms DESC LIMIT 1`,
        ),
        await manager.query<[{ time: Date }]>('SELECT clock_timestamp() AS time'),
      ];
      const clocks = { monotonic: performance.now(), worker: Date.now(), database: time.getTime() };
      const storedMs = span?.endMs ?? 0;
      const byDatabase = clocks.database - (span?.readAt ?? time).getTime();
      const last = this.last ?? { ...clocks, runningMs: storedMs };
      const passed = clocks.monotonic - last.monotonic;
      // Another worker may have counted some of it.
      const uncounted = last.runningMs + passed - storedMs;
      const gain = Math.floor(Math.max(0, Math.min(uncounted, byDatabase, MOST_IN_ONE_READING_MS)));
      const reading = { ...clocks, runningMs: storedMs + gain };
      const readings = [
        clocks.worker,
        clocks.database,
        ...(span ? [] : await signUpTimes(manager)),
      ];
      const next = withReadings(span, reading.runningMs, readings);
      const stepped = Math.abs(byDatabase) >= LEAST_UNSTEADY_STEP_MS;
      const steadyFromMs = stepped
        ? reading.runningMs + STEADY_AFTER_MS
        : (span?.steadyFromMs ?? 0);
      await manager.query(
        `INSERT INTO clock_spans VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (start_ms) DO UPDATE
         SET end_ms = $2, lowest_offset_ms = $3, highest_offset_ms = $4, read_at = $5, steady_from_ms = $6`,
        [next.startMs, next.endMs, next.lowestOffsetMs, next.highestOffsetMs, time, steadyFromMs],
      );
      const steps = {
        worker: clocks.worker - last.worker - passed,
        // At start-up, only a step back can be told from downtime.
        database: this.last ? clocks.database - last.database - passed : Math.min(0, byDatabase),
      };
      return { reading, steps };
    });
    this.last = reading;
    return steps;
  }
}
