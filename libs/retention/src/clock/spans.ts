import { DAY_MS } from '../limits.js';

/** About a day of running time. An offset is what a wall clock showed, less the running time. */
export interface ClockSpan {
  readonly startMs: number;
  readonly endMs: number;
  readonly lowestOffsetMs: number;
  readonly highestOffsetMs: number;
}

/** A wall clock counts only for what it has shown this long. `confirmed_time()` has the same week. */
const CONFIRMED_AFTER_MS = 7 * DAY_MS;
/** Whatever the clocks show, this share of a period must be running time. */
const LEAST_MEASURED_SHARE = 0.1;

/** The last span with these readings of wall clocks added, or the one that follows it. */
export function withReadings(
  last: ClockSpan | undefined,
  runningMs: number,
  readings: readonly number[],
): ClockSpan {
  const open = last && last.endMs - last.startMs < DAY_MS ? last : undefined;
  const offsets = readings.map((time) => time - runningMs);
  return {
    startMs: open?.startMs ?? last?.endMs ?? 0,
    endMs: runningMs,
    lowestOffsetMs: Math.min(open?.lowestOffsetMs ?? Infinity, ...offsets),
    highestOffsetMs: Math.max(open?.highestOffsetMs ?? -Infinity, ...offsets),
  };
}

/**
 * The latest running time that surely lies `periodMs` back. Downtime shows as a rise in the offset, and so
 * does a clock that is set forward. So what counts is the rise from the highest offset of the week after
 * that time to the lowest of the last week. It is never too much if each of the two had one right reading.
 */
export function runningTimeAgo(spans: readonly ClockSpan[], periodMs: number): number {
  const now = spans.at(-1)?.endMs ?? 0;
  const lastWeek = spans.filter(({ endMs }) => endMs >= now - CONFIRMED_AFTER_MS);
  const offsetNow = Math.min(...lastWeek.map(({ lowestOffsetMs }) => lowestOffsetMs));

  let weekEnd = spans.length;
  for (const [place, { startMs, endMs }] of [...spans.entries()].reverse()) {
    if (endMs < now - periodMs) break;
    while ((spans[weekEnd - 1]?.startMs ?? 0) > endMs + CONFIRMED_AFTER_MS) weekEnd--;
    const offsetThen = Math.max(...spans.slice(place, weekEnd).map((span) => span.highestOffsetMs));
    const downtime = Math.max(0, offsetNow - offsetThen);
    const measured = Math.max(periodMs - downtime, periodMs * LEAST_MEASURED_SHARE);
    const then = Math.min(Math.floor(now - measured), endMs);
    // The first span also speaks for what was stored before it.
    if (then >= startMs || place === 0) return then;
  }
  return now - periodMs;
}
