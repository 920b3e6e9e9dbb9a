import { createSecretKey } from 'node:crypto';
import type { Issuer } from '#libs/database';
import type { Keyring } from '#libs/keyring';
import { readKeySet, SECRET_ALGORITHMS, type VerificationKey } from './key-set.js';

const placeOf = (id: string): string => `issuer/${id}`;

export function sealSecret(keyring: Keyring, issuerId: string, secret: string): Buffer {
  return keyring.encrypt(secret, placeOf(issuerId));
}

/** A listed issuer, as of one version of its tenant. */
export class TrustedIssuer {
  private opened: readonly VerificationKey[] | undefined;

  constructor(
    readonly row: Readonly<Issuer>,
    private readonly keyring: Keyring,
  ) {}

  /** The keys that are stored with it. They are opened on first use, to keep snapshots cheap. */
  get storedKeys(): readonly VerificationKey[] {
    return (this.opened ??= this.open());
  }

  private open(): VerificationKey[] {
    const { id, jwks, sealedSecret } = this.row;
    if (!sealedSecret) return jwks ? readKeySet(JSON.parse(jwks)) : [];
    const key = createSecretKey(this.keyring.decrypt(sealedSecret, placeOf(id)), 'utf8');
    return [{ algorithms: SECRET_ALGORITHMS, key }];
  }
}
