import type { KeyObject } from 'node:crypto';
import { endorse, fingerprintOf, type PublicKey, type Signer } from '#libs/audit/evidence';
import { keyPairOf, type KeyMaterial, type Keyring } from '#libs/keyring';

interface CheckpointKey extends Signer {
  readonly keyId: string;
  readonly publicKey: KeyObject;
}

/** Deriving a pair costs more than a signature. */
const derived = new WeakMap<KeyMaterial, CheckpointKey>();

function checkpointKeyOf(key: KeyMaterial): CheckpointKey {
  const known = derived.get(key);
  if (known) return known;
  const pair = keyPairOf(key);
  const made = { ...pair, keyId: key.id, fingerprint: fingerprintOf(pair.publicKey) };
  derived.set(key, made);
  return made;
}

/** Oldest first, and so the active one last. */
function keysOf(keyring: Keyring): CheckpointKey[] {
  const [active, ...earlier] = keyring.inUse('checkpoint');
  return [...earlier.sort((a, b) => (a.id < b.id ? -1 : 1)), active ?? []]
    .flat()
    .map(checkpointKeyOf);
}

export const signerOf = (keyring: Keyring): Signer => checkpointKeyOf(keyring.active('checkpoint'));

export const verifyingKeysOf = (keyring: Keyring): Map<string, KeyObject> =>
  new Map(keysOf(keyring).map(({ fingerprint, publicKey }) => [fingerprint, publicKey]));

/** Ed25519 always gives the same signature, so endorsements need no storing. */
export function publicKeysOf(keyring: Keyring): PublicKey[] {
  const keys = keysOf(keyring);
  return keys.map(({ keyId, fingerprint, publicKey }, index) => {
    const predecessor = keys[index - 1];
    return {
      keyId,
      fingerprint,
      publicKey: publicKey.export({ format: 'pem', type: 'spki' }).toString(),
      endorsement: predecessor ? endorse(predecessor, keyring.tenantId, fingerprint) : null,
    };
  });
}
