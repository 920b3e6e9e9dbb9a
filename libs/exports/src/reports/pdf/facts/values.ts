import { createHash } from 'node:crypto';
import { isObject } from '#libs/base/json';

const LONGEST = 100;

/** A value that may be anything, as on a broken chain, as text of bounded length. */
export function textOf(value: unknown): string {
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'string') return '';
  if (value.length <= LONGEST) return value;
  // A copy, since a slice would keep the whole string in memory.
  const start = Buffer.from(value.slice(0, LONGEST).replace(/\p{Cs}$/u, ''), 'utf16le');
  // Keeps apart long names that begin alike.
  const hash = createHash('sha256').update(value).digest('hex').slice(0, 8);
  return `${start.toString('utf16le')}… #${hash}`;
}

export const fieldOf = (value: unknown, name: string): unknown =>
  isObject(value) ? value[name] : undefined;

/** A name, or the name of a member, caller, server or issuer. */
export function nameOf(value: unknown): string {
  if (!isObject(value)) return textOf(value);
  return textOf(value.email ?? value.name ?? value.issuer ?? value.origin ?? value.id);
}

export function namesOf(value: unknown, shown = 5): string {
  if (!Array.isArray(value)) return '';
  const names = value.slice(0, shown).map(nameOf).join(', ');
  return value.length > shown ? `${names} and ${value.length - shown} more` : names;
}
