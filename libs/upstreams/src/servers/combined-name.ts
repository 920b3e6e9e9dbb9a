import { createHash } from 'node:crypto';

const MAX_LENGTH = 64;
const DIGEST_LENGTH = 10;
const LOOKS_SHORTENED = new RegExp(`-h[\\da-f]{${DIGEST_LENGTH}}$`);

/**
 * `server__name`, within the 64 characters of `[A-Za-z0-9_-]` that model APIs accept. A name that
 * does not fit ends in a digest of itself, so it depends on no other name and never changes.
 */
export function combinedName(server: string, name: string): string {
  const plain = `${server}__${name}`;
  if (plain.length <= MAX_LENGTH && /^[\w-]+$/.test(plain) && !LOOKS_SHORTENED.test(plain))
    return plain;

  const suffix = `-h${createHash('sha256').update(name).digest('hex').slice(0, DIGEST_LENGTH)}`;
  return plain.replace(/[^\w-]/g, '_').slice(0, MAX_LENGTH - suffix.length) + suffix;
}

export const looksShortened = (name: string): boolean => LOOKS_SHORTENED.test(name);
