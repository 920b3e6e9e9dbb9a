import type { KeyObject } from 'node:crypto';
import { keyPairOf, type Keyring } from '#libs/keyring';

export interface SigningKey {
  readonly kid: string;
  readonly privateKey: KeyObject;
  readonly publicKey: KeyObject;
}

const known = new WeakMap<Keyring, SigningKey[]>();

/** The tenant's token keys that still count, the active one first. */
export function signingKeysOf(keyring: Keyring): readonly SigningKey[] {
  const keys =
    known.get(keyring) ?? keyring.inUse('token').map((key) => ({ kid: key.id, ...keyPairOf(key) }));
  known.set(keyring, keys);
  return keys;
}
