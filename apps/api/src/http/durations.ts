import { z } from 'zod';
import { parseDuration } from '#libs/base/units';

const msOf = (duration: string): number => parseDuration(duration) ?? NaN;

/** It stays as it was written, to be shown again. */
export const durationWithin = (least: string, most: string): z.ZodString =>
  z
    .string()
    .trim()
    .refine(
      (text) => msOf(text) >= msOf(least) && msOf(text) <= msOf(most),
      `must be a duration from ${least} to ${most}, in s, m, h or d`,
    );

export const overlap = durationWithin('0s', '90d')
  .default('1h')
  .describe('How long the old one goes on working beside the new one');

/** Null for a duration of nothing. */
export function endOf(duration: string): Date | null {
  const ms = msOf(duration);
  return ms > 0 ? new Date(Date.now() + ms) : null;
}
