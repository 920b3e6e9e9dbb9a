import { z } from 'zod';
import { parsedText, parseDuration } from '#libs/base/units';

export const withoutControls = (text: z.ZodString): z.ZodString =>
  text.regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must not contain control characters');

export const label = withoutControls(z.string().trim().min(1).max(200));

export const labels = z.array(label).max(100);

export const email = z
  .email({ pattern: z.regexes.unicodeEmail })
  .max(254)
  .regex(/^[^\p{C}]*$/u, 'must not contain control characters')
  .toLowerCase();

export const timestamp = z.iso.datetime();

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(Z|UTC|[+ -]\d\d(?::?\d\d)?)?)?$/i;

/** Without a zone a time is UTC, and a date alone stands for `timeOfDay`. */
function parseTime(text: string, timeOfDay: string): Date | undefined {
  const [, date, time = timeOfDay, zone = 'Z'] = ISO_TIME.exec(text.trim()) ?? [];
  // Date would roll 30 February over into March.
  if (!z.iso.date().safeParse(date).success) return undefined;
  // In a query string, an unescaped + arrives as a space.
  const offset = /\d/.test(zone)
    ? zone
        .replace(' ', '+')
        .replace(/^(...):?(..)?$/, (_all, hours: string, minutes = '00') => `${hours}:${minutes}`)
    : 'Z';
  const parsed = new Date(`${date}T${time}${offset}`);
  return Number.isNaN(parsed.getTime()) ? undefined : parsed;
}

const TIME_FORMAT =
  'must be a real date in ISO 8601, such as 2026-03-04 or 2026-03-04T09:30:00Z; other spellings can confuse day and month';

export const timeRange = {
  from: parsedText((text) => parseTime(text, '00:00'), TIME_FORMAT)
    .optional()
    .describe('ISO 8601, UTC unless it has a zone. A date means its start.'),
  to: parsedText((text) => parseTime(text, '23:59:59.999'), TIME_FORMAT)
    .optional()
    .describe('ISO 8601, UTC unless it has a zone. A date means its end.'),
};

export function checkTimeRange(
  { from, to }: { from?: Date; to?: Date },
  context: z.RefinementCtx,
): void {
  if (from && to && from > to)
    context.addIssue({ code: 'custom', path: ['to'], message: 'must not be before from' });
}

/** An address that Gatehouse will connect to. `advice` says where credentials go instead. */
export const outboundUrl = (advice = ''): z.ZodString =>
  z
    .string()
    .max(2000)
    .refine((text) => /^https?:$/.test(URL.parse(text)?.protocol ?? ''), {
      message: 'must be an http or https URL',
      abort: true,
    })
    .refine(
      (text) => !new URL(text).username && !new URL(text).password,
      `must not hold a user or password${advice}`,
    );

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
