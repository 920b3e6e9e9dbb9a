import { z } from 'zod';
import { clip } from '#libs/base/json';

/** What is wrong, worded to follow the argument's name. It never repeats the value. */
export type Violation = string | undefined;
export type ValueCheck = (value: unknown) => Violation;

const MAX_ENTRIES = 1000;

export function listOf<T extends z.ZodType>(item: T): z.ZodArray<T> {
  return z
    .array(item, 'must be a list, such as [a, b]')
    .min(1, 'must not be empty')
    .max(MAX_ENTRIES, `is over the limit of ${MAX_ENTRIES} entries`);
}

export function textCheck(maxLength: number, check: (text: string) => Violation): ValueCheck {
  return (value) => {
    if (typeof value !== 'string') return 'must be a string';
    if (value.length > maxLength) return `is over the limit of ${maxLength} characters`;
    return value.trim() === '' ? 'must not be empty' : check(value);
  };
}

/** The policy's own entries, as a refusal names them. */
export function listed(entries: readonly unknown[]): string {
  return clip(entries.map(String).join(', '));
}
