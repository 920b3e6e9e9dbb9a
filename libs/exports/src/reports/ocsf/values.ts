import { clip } from '#libs/base/json';

// OCSF has no empty texts and no fractions, and a SIEM takes no field of any length.

export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? clip(value, 2000) : undefined;

export const wholeOf = (value = NaN): number | undefined =>
  Number.isSafeInteger(Math.round(value)) ? Math.round(value) : undefined;

export const textsOf = (values: readonly (string | undefined)[] = []): string[] =>
  values.slice(0, 100).flatMap((value) => (value ? clip(value) : []));
