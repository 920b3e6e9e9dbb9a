import { clip, isObject, type JsonObject } from '#libs/base/json';
import { isTimeField } from './layout.js';

// OCSF has no empty texts and no fractions, and a SIEM takes no field of any length.

export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? clip(value, 2000) : undefined;

export const wholeOf = (value = NaN): number | undefined =>
  Number.isSafeInteger(Math.round(value)) ? Math.round(value) : undefined;

export const textsOf = (values: readonly (string | undefined)[] = []): string[] =>
  values.slice(0, 100).flatMap((value) => (value ? clip(value) : []));

export const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** All that dynamic mapping takes for a date, and a little more. Digits alone it takes for text. */
const LIKE_A_DATE = /^[+-]?\d{4,}(?:(?:-\d\d?){1,2}(?:[TZ+]|$)|T|\/\d\d?\/\d)/;

function indexableValue(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((element) => indexableValue(element));
  if (isObject(value)) return indexable(value);
  if (typeof value !== 'string' || isTimeField(key)) return value;
  const text = value.replace(/\p{Cs}/gu, '\uFFFD');
  return LIKE_A_DATE.test(text) ? `"${text}"` : text;
}

/**
 * Puts a text that looks like a date in quotes: as the first value of its path, it would make an
 * index refuse all other texts there. And strict parsers refuse half of a surrogate pair.
 */
export function indexable(object: JsonObject): JsonObject {
  const result: Record<string, unknown> = {};
  for (const key of Object.keys(object)) result[key] = indexableValue(object[key], key);
  return result;
}
