import type { UseBucket } from '#libs/database';
import type { Rate } from '#libs/base/units';

/** Uses in the same hundredth of a window share a bucket, and count until the last of them is over. */
const SLICES = 100;
/**
 * Buckets that look over are dropped only to keep to this number. So a clock that jumps ahead
 * destroys none, and they count again when it is back.
 */
export const MAX_BUCKETS = 128;

/** A bucket from the future counts for one window from when it was seen there. */
function endOf([, at, seenAt = Infinity]: UseBucket, now: number, windowMs: number): number {
  return (at <= now ? at : Math.min(seenAt, now)) + windowMs;
}

/** After the clock has stepped back. Their own times are kept, in case it was the step that was wrong. */
export function markFuture(buckets: readonly UseBucket[], now: number): readonly UseBucket[] {
  const isUnseen = ([, at, seenAt = Infinity]: UseBucket): boolean => at > now && seenAt > now;
  if (!buckets.some(isUnseen)) return buckets;
  return buckets.map((bucket) => (isUnseen(bucket) ? [bucket[0], bucket[1], now] : bucket));
}

/** How long until there is room for another use, or 0 if there is now. */
export function msUntilRoom(buckets: readonly UseBucket[], now: number, rate: Rate): number {
  const latestFirst = buckets
    .map((bucket) => ({ uses: bucket[0], end: endOf(bucket, now, rate.windowMs) }))
    .filter(({ end }) => end > now)
    .sort((a, b) => b.end - a.end);
  let total = 0;
  return (latestFirst.find(({ uses }) => (total += uses) >= rate.limit)?.end ?? now) - now;
}

export function addUse(buckets: readonly UseBucket[], now: number, windowMs: number): UseBucket[] {
  const sliceOf = (time: number): number => Math.floor((time * SLICES) / windowMs);
  const last = buckets.at(-1);
  if (last && last[1] <= now && sliceOf(last[1]) === sliceOf(now))
    return [...buckets.slice(0, -1), [last[0] + 1, now]];

  const all: UseBucket[] = [...buckets, [1, now]];
  if (all.length <= MAX_BUCKETS) return all;
  const over = all.findIndex((bucket) => endOf(bucket, now, windowMs) <= now);
  if (over !== -1) return all.toSpliced(over, 1);
  // Only a clock that has stepped back leaves so many that count. The oldest joins the newest.
  return [...buckets.slice(1), [(buckets[0]?.[0] ?? 0) + 1, now]];
}
