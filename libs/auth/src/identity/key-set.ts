import { createPublicKey, type KeyObject } from 'node:crypto';
import { isObject } from '#libs/base/json';
import { TOKEN_LIMITS } from './limits.js';

const RSA = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512'] as const;
export const KEY_ALGORITHMS = [...RSA, 'ES256', 'ES384', 'ES512', 'EdDSA', 'Ed25519'] as const;
export const SECRET_ALGORITHMS = ['HS256', 'HS384', 'HS512'] as const;

const BY_CURVE: Readonly<Record<string, readonly string[]>> = {
  prime256v1: ['ES256'],
  secp384r1: ['ES384'],
  secp521r1: ['ES512'],
};

export interface VerificationKey {
  readonly kid?: string;
  /** What a key of its type can verify. So a public key never serves as an HMAC secret. */
  readonly algorithms: readonly string[];
  readonly key: KeyObject;
}

function algorithmsOf({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): readonly string[] {
  const { modulusLength = 0, namedCurve = '' } = asymmetricKeyDetails ?? {};
  if (asymmetricKeyType === 'rsa') return modulusLength >= 2048 && modulusLength <= 8192 ? RSA : [];
  return asymmetricKeyType === 'ed25519' ? ['EdDSA', 'Ed25519'] : (BY_CURVE[namedCurve] ?? []);
}

function readKey(jwk: unknown): VerificationKey[] {
  // Anyone could sign with a key whose private part is published.
  if (!isObject(jwk) || 'd' in jwk || (jwk.use ?? 'sig') !== 'sig') return [];
  if (Array.isArray(jwk.key_ops) && !jwk.key_ops.includes('verify')) return [];
  try {
    const key = createPublicKey({ key: jwk, format: 'jwk' });
    const algorithms = algorithmsOf(key).filter((name) => (jwk.alg ?? name) === name);
    const kid = typeof jwk.kid === 'string' ? jwk.kid : undefined;
    return algorithms.length > 0 ? [{ kid, algorithms, key }] : [];
  } catch {
    return [];
  }
}

/** The signing keys of a JWK set. Providers publish other keys beside them, which are skipped. */
export function readKeySet(document: unknown): VerificationKey[] {
  const keys = isObject(document) ? document.keys : undefined;
  if (!Array.isArray(keys)) throw new Error('it is not a key set');
  if (keys.length > TOKEN_LIMITS.keysPerSet)
    throw new Error(`it has more than ${TOKEN_LIMITS.keysPerSet} keys`);
  return keys.flatMap(readKey);
}

/** Where the token or the key has no `kid`, there must be only one key that fits. */
export function selectKey(
  keys: readonly VerificationKey[],
  algorithm: string,
  kid: string | undefined,
): KeyObject | undefined {
  const fitting = keys.filter(({ algorithms }) => algorithms.includes(algorithm));
  const named = kid === undefined ? undefined : fitting.find((key) => key.kid === kid);
  if (named) return named.key;
  const unnamed = fitting.filter((key) => kid === undefined || key.kid === undefined);
  return unnamed.length === 1 ? unnamed[0]?.key : undefined;
}
