import type { z } from 'zod';
import { EVENTS } from '#libs/contracts/events';
import { PackFault, parseAs } from './fault.js';
import { noticeLineSchema, PACK_LIMITS, recordSchema, sha256 } from './format.js';

/** The two kinds of record that explain what is not there. Their own details are never erased. */
export const NOTICE_TYPES = ['audit.erased', 'audit.gap'] as const;

export const erasureSchema = EVENTS['audit.erased'].detail.omit({ erasureId: true });
export const gapSchema = EVENTS['audit.gap'].detail.omit({ checkpoint: true });

interface Recorded {
  readonly seq: number;
  readonly time: string;
}
export type Erasure = z.infer<typeof erasureSchema> & Recorded;
export type Gap = z.infer<typeof gapSchema> & Recorded;

export function covers(
  { ranges, seq: own }: Pick<Erasure, 'ranges' | 'seq'>,
  wanted: number,
): boolean {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ranges[middle]?.[1] ?? 0) < wanted) low = middle + 1;
    else high = middle;
  }
  return wanted < own && (ranges[low]?.[0] ?? Infinity) <= wanted;
}

export interface PackNotices {
  /** The hash of each notice's record, by its number. */
  readonly hashes: Map<number, string>;
  readonly erasures: Map<number, Erasure>;
  readonly gaps: Gap[];
}

export async function readNotices(
  tenant: string,
  lines: AsyncIterable<Buffer>,
): Promise<PackNotices> {
  const notices: PackNotices = { hashes: new Map(), erasures: new Map(), gaps: [] };
  let ranges = 0;
  for await (const line of lines) {
    const given = parseAs(noticeLineSchema, line, 'a notice');
    const { seq, time, type, ...record } = parseAs(recordSchema, given.record, "a notice's record");
    if (
      record.tenant !== tenant ||
      record.detail !== sha256(Buffer.from(given.salt, 'hex'), given.detail)
    )
      throw new PackFault('a notice does not match its record');
    notices.hashes.set(seq, sha256(given.record));
    if (type === 'audit.gap')
      notices.gaps.push({ ...parseAs(gapSchema, given.detail, 'a gap'), seq, time });
    else if (type === 'audit.erased')
      notices.erasures.set(seq, {
        ...parseAs(erasureSchema, given.detail, 'an erasure'),
        seq,
        time,
      });
    else throw new PackFault('a notice is neither an erasure nor a gap');
    ranges += notices.erasures.get(seq)?.ranges.length ?? 0;
    if (ranges > PACK_LIMITS.erasedRanges)
      throw new PackFault(`its erasures are over the limit of ${PACK_LIMITS.erasedRanges} ranges`);
  }
  return notices;
}
