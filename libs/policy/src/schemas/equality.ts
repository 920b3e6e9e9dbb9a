import type { Ajv, ErrorObject } from 'ajv';
import { isObject } from '#libs/base/json';
import { exactItems } from './without-bigints.js';

/** The same text for equal JSON values, and only for them. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isObject(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const member = (key: string): string => `${JSON.stringify(key)}:${canonical(value[key])}`;
  return `{${Object.keys(value).sort().map(member).join()}}`;
}

const isCompound = (value: unknown): boolean => typeof value === 'object' && value !== null;

function isAmong(allowed: unknown[]): (value: unknown) => boolean {
  const simple = new Set(allowed);
  const compound = new Set(allowed.filter(isCompound).map(canonical));
  const test = (value: unknown): boolean => {
    const found = isCompound(value)
      ? compound.size > 0 && compound.has(canonical(value))
      : simple.has(value);
    if (!found) test.errors = [{ keyword: 'enum', params: { allowed } }];
    return found;
  };
  test.errors = [] as Partial<ErrorObject>[];
  return test;
}

/** Ajv compares every pair of items, and calls a value's own `valueOf` member to do it. */
export function replaceEqualityKeywords(ajv: Ajv): void {
  ajv.removeKeyword('uniqueItems').removeKeyword('enum').removeKeyword('const');
  ajv.addKeyword({ keyword: 'enum', schemaType: 'array', compile: isAmong });
  ajv.addKeyword({ keyword: 'const', compile: (only: unknown) => isAmong([only]) });
  ajv.addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    schemaType: 'boolean',
    errors: false,
    validate: (unique: boolean, items: unknown[]) =>
      !unique || new Set(exactItems(items).map(canonical)).size === items.length,
  });
}
