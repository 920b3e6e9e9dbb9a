import { isObject, type JsonObject } from '#libs/base/json';

const originals = new WeakMap<object, unknown>();

function hasBigint(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint';
  if (Array.isArray(value)) return value.some(hasBigint);
  // For a large object, `Object.values` takes twice as long.
  return Object.keys(value).some((key) => hasBigint((value as JsonObject)[key]));
}

function copy(value: unknown): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)]));
  }
  if (!Array.isArray(value)) return value;
  const rounded = value.map(copy);
  originals.set(rounded, value);
  return rounded;
}

/** Ajv takes a bigint for no number at all, so it gets a copy with the nearest doubles. */
export function withoutBigints(value: unknown): unknown {
  return hasBigint(value) ? copy(value) : value;
}

/** An array as it was before rounding, which can make two ids look the same. */
export function exactItems(items: unknown[]): unknown[] {
  return (originals.get(items) as unknown[] | undefined) ?? items;
}
