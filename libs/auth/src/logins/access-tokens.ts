import { createHash, type KeyObject } from 'node:crypto';
import { errors, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { TokenRefused } from '#libs/auth/identity';
import type { JsonObject } from '#libs/base/json';
import { keyPairOf, type Keyring } from '#libs/keyring';

interface SigningKey {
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

/** A person's token names their login, and an agent's the key that it was given for. */
export type AccessClaims = JsonObject & {
  readonly sub: string;
  readonly aud: string;
  readonly jti: string;
  readonly exp: number;
  readonly client_id: string;
} & (
    | { readonly keyHash: string }
    | {
        readonly keyHash?: undefined;
        readonly loginId: string;
        readonly grantId: string;
        readonly name: string;
        readonly email: string;
        /** Roles follow from them at each call, so that a new mapping binds at once. */
        readonly groups: string[];
        readonly claims: JsonObject;
      }
  );

export interface AccessToken {
  readonly kid: string;
  readonly claims: AccessClaims;
}

/** By its own word, and without parsing it: enough to choose how to verify it. */
export function isIssuedBy(issuer: string, text: string): boolean {
  const payload = text.slice(text.indexOf('.') + 1, text.lastIndexOf('.'));
  return Buffer.from(payload, 'base64url').includes(`"iss":"${issuer}"`);
}

/** Verifies the tokens of Gatehouse's own authorization servers. Only the signature's check is cached. */
export class AccessTokens {
  private readonly verified = new LRUCache<string, AccessToken>({
    max: 50_000,
    maxSize: 32 * 2 ** 20,
  });

  async verify(keyring: Keyring, issuer: string, text: string): Promise<AccessToken> {
    const place = keyring.tenantId + createHash('sha256').update(text).digest('base64');
    const cached = this.verified.get(place);
    if (cached) return cached;
    const keyFor = ({ kid }: { kid?: string }): SigningKey => {
      const key = signingKeysOf(keyring).find((candidate) => candidate.kid === kid);
      if (!key) throw new TokenRefused('token_key_unknown');
      return key;
    };
    try {
      const options = { issuer, typ: 'at+jwt', algorithms: ['EdDSA'] };
      const { payload, protectedHeader } = await jwtVerify(
        text,
        (header: { kid?: string }) => keyFor(header).publicKey,
        options,
      );
      const token = { kid: keyFor(protectedHeader).kid, claims: payload as AccessClaims };
      this.verified.set(place, token, { size: text.length });
      return token;
    } catch (error) {
      if (error instanceof TokenRefused) throw error;
      throw new TokenRefused(
        error instanceof errors.JWTExpired ? 'token_expired' : 'token_signature_invalid',
      );
    }
  }
}
