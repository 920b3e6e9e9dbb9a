import { z } from 'zod';

export interface Rate {
  readonly limit: number;
  readonly windowMs: number;
  /** As it was written, for messages. */
  readonly text: string;
}

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^ms$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** `45s` or `1h` in milliseconds. */
export function parseDuration(text: string): number | undefined {
  const [, count, unit = ''] = /^(\d{1,6}) ?([a-z]+)$/.exec(text.trim()) ?? [];
  const size = UNITS.find(([names]) => names.test(unit))?.[1];
  return size && Number(count) * size;
}

/** `60/min` or `5/10s`. */
export function parseRate(text: string): Rate | undefined {
  const [, limit, count, unit] = /^(\d{1,9}) ?\/ ?(\d*) ?([a-z]+)$/.exec(text.trim()) ?? [];
  const windowMs = parseDuration(`${count || 1}${unit}`);
  if (!Number(limit) || !windowMs || windowMs < 1000 || windowMs > 86_400_000) return undefined;
  return { limit: Number(limit), windowMs, text: text.trim() };
}

const SIZES: Readonly<Record<string, number>> = { '': 1, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

/** `8MiB` or `4096` in bytes. */
export function parseSize(text: string): number | undefined {
  const [, count, unit = ''] = /^(\d{1,12}) ?([kmg]ib)?$/i.exec(text.trim()) ?? [];
  return Number(count) * (SIZES[unit.toLowerCase()] ?? 0) || undefined;
}

export function describeSize(bytes: number): string {
  if (bytes % 2 ** 20 === 0) return `${bytes / 2 ** 20} MiB`;
  return bytes % 2 ** 10 === 0 ? `${bytes / 2 ** 10} KiB` : `${bytes} bytes`;
}

/** A schema for text that `parse` understands; `message` says what that is. */
export function parsedText<T>(
  parse: (text: string) => T | undefined,
  message: string,
): z.ZodType<T, string> {
  return z.string({ error: message }).transform((text, context) => {
    const value = parse(text);
    if (value !== undefined) return value;
    context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });
}

export const rateSchema = parsedText(
  parseRate,
  'must be a rate such as 60/min, with a count of at least 1 and a window of a second to a day',
);
export const durationSchema = parsedText(
  parseDuration,
  'must be a duration such as 45s, 10m or 1h',
);
export const sizeSchema = parsedText(parseSize, 'must be a size such as 512KiB or 8MiB');
