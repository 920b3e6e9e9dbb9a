import type { TenantKey } from '#libs/database';
import { seal, unseal } from './seal.js';

type Named = Pick<TenantKey, 'tenantId' | 'purpose' | 'id'>;

const placeOf = (key: Named): string => `tenant-key/${key.tenantId}/${key.purpose}/${key.id}`;

export const wrap = (master: Buffer, key: Named, secret: Buffer): Buffer =>
  seal(master, secret, placeOf(key));

/** While the master key is being replaced, either may have wrapped a key. Says which one did. */
export function unwrap(
  masters: readonly Buffer[],
  key: Named,
  wrapped: Buffer,
): { secret: Buffer; master: Buffer } {
  let cause: unknown;
  for (const master of masters) {
    try {
      return { secret: unseal(master, wrapped, placeOf(key)), master };
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(
    `the ${key.purpose} key ${key.id} is damaged, or wrapped with a master key that this process was not given`,
    { cause },
  );
}
