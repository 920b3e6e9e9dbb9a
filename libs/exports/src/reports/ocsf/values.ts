import { clip, isObject, type JsonObject } from '#libs/base/json';

// A detail may be erased or damaged, so no field of it is taken on trust.

export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? clip(value, 2000) : undefined;

export const wholeOf = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isSafeInteger(Math.round(value))
    ? Math.round(value)
    : undefined;

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const textsOf = (value: unknown): string[] =>
  Array.isArray(value)
    ? value
        .slice(0, 100)
        .filter((item) => typeof item === 'string' && item !== '')
        .map((item: string) => clip(item))
    : [];
