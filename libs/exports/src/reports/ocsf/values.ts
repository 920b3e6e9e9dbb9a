import { clip, isObject, type JsonObject } from '#libs/base/json';

// OCSF has no empty texts and no fractions, and a SIEM takes no field of any length.

export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? clip(value, 2000) : undefined;

export const wholeOf = (value = NaN): number | undefined =>
  Number.isSafeInteger(Math.round(value)) ? Math.round(value) : undefined;

export const textsOf = (values: readonly (string | undefined)[] = []): string[] =>
  values.slice(0, 100).flatMap((value) => (value ? clip(value) : []));

export const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Changes each text at any depth. `key` is that of the field that holds it. */
export function mapTexts(
  object: JsonObject,
  change: (text: string, key: string) => string,
): JsonObject {
  const visit = (value: unknown, key: string): unknown => {
    if (Array.isArray(value)) return value.map((element) => visit(element, ''));
    if (isObject(value)) return mapTexts(value, change);
    return typeof value === 'string' ? change(value, key) : value;
  };
  const result: Record<string, unknown> = {};
  for (const key of Object.keys(object)) result[key] = visit(object[key], key);
  return result;
}

/** Strict parsers refuse half of a surrogate pair, and with it the whole batch. */
export const wellFormed = (object: JsonObject): JsonObject =>
  mapTexts(object, (text) => text.replace(/\p{Cs}/gu, '\uFFFD'));
