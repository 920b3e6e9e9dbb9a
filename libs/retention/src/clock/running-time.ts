import type { EntityManager } from 'typeorm';
import { lockName, type Database } from '#libs/db';
import { withReadings, type ClockSpan } from './spans.js';

/** By how many milliseconds each wall clock has moved since the last reading, beyond the time that has passed. */
export type ClockSteps = Record<'worker' | 'database', number>;

interface Reading {
  readonly runningMs: number;
  readonly monotonic: number;
  readonly worker: number;
  readonly database: number;
}

/** Also a monotonic clock can jump, as when a virtual machine is resumed. */
const MOST_IN_ONE_READING_MS = 60_000;

const COLUMNS = `start_ms AS "startMs", end_ms AS "endMs",
  lowest_offset_ms AS "lowestOffsetMs", highest_offset_ms AS "highestOffsetMs"`;

export const readSpans = (manager: EntityManager): Promise<ClockSpan[]> =>
  manager.query(`SELECT ${COLUMNS} FROM clock_spans ORDER BY start_ms`);

/**
 * Counts the time in which a worker runs. It advances no faster than a worker's monotonic clock, however
 * many workers count, and no faster than the database's clock.
 */
export class RunningTime {
  private last: Reading | undefined;

  constructor(private readonly database: Database) {}

  async advance(): Promise<ClockSteps> {
    const { reading, steps } = await this.database.forTenant('', async ({ manager }) => {
      await lockName(manager, 'running-time');
      const [[span], [{ time }]] = [
        await manager.query<(ClockSpan & { readAt: Date })[]>(
          `SELECT ${COLUMNS}, read_at AS "readAt" FROM clock_spans ORDER BY start_ms DESC LIMIT 1`,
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
      const next = withReadings(span, reading.runningMs, [clocks.worker, clocks.database]);
      await manager.query(
        `INSERT INTO clock_spans VALUES ($1, $2, $3, $4, $5) ON CONFLICT (start_ms) DO UPDATE
         SET end_ms = $2, lowest_offset_ms = $3, highest_offset_ms = $4, read_at = $5`,
        [next.startMs, next.endMs, next.lowestOffsetMs, next.highestOffsetMs, time],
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
