import { createPublicKey, sign, verify, type KeyObject } from 'node:crypto';
import { PackFault } from './fault.js';
import { sha256, type Checkpoint, type PublicKey } from './format.js';

export interface Signer {
  readonly fingerprint: string;
  readonly privateKey: KeyObject;
}

export const fingerprintOf = (key: KeyObject): string =>
  sha256(key.export({ format: 'der', type: 'spki' }));

/** The first line says what is signed, so that no signature can stand for another kind. */
const message = (kind: string, ...fields: (string | number)[]): Buffer =>
  Buffer.from([`gatehouse-${kind}/1`, ...fields, ''].join('\n'));

const ofCheckpoint = ({
  tenant,
  seq,
  hash,
  time,
}: Omit<Checkpoint, 'version' | 'key' | 'signature'>): Buffer =>
  message('checkpoint', tenant, seq, hash, time);
const ofManifest = (bytes: Buffer): Buffer => message('pack', sha256(bytes));

const signed = (text: Buffer, { privateKey }: Signer): string =>
  sign(null, text, privateKey).toString('base64');

function holds(text: Buffer, key: KeyObject | undefined, signature: string): boolean {
  const bytes = Buffer.from(signature, 'base64');
  // Base64 readers skip what they do not know, which would let a signature change unnoticed.
  return (
    key !== undefined && bytes.toString('base64') === signature && verify(null, text, key, bytes)
  );
}

export function signCheckpoint(
  signer: Signer,
  point: Parameters<typeof ofCheckpoint>[0],
): Checkpoint {
  return {
    version: 1,
    ...point,
    key: signer.fingerprint,
    signature: signed(ofCheckpoint(point), signer),
  };
}

export const isSigned = (checkpoint: Checkpoint, keys: ReadonlyMap<string, KeyObject>): boolean =>
  holds(ofCheckpoint(checkpoint), keys.get(checkpoint.key), checkpoint.signature);

export const endorse = (signer: Signer, tenant: string, successor: string): string =>
  signed(message('key', tenant, successor), signer);

export const signManifest = (signer: Signer, bytes: Buffer): string =>
  `${signed(ofManifest(bytes), signer)}\n`;

export const isManifestSigned = (
  bytes: Buffer,
  key: KeyObject | undefined,
  file: string,
): boolean => file.endsWith('\n') && holds(ofManifest(bytes), key, file.slice(0, -1));

/** By fingerprint, oldest first. Each must have been signed by the one before it. */
export function readKeys(tenant: string, listed: readonly PublicKey[]): Map<string, KeyObject> {
  const keys = new Map<string, KeyObject>();
  let predecessor: KeyObject | undefined;
  for (const { fingerprint, publicKey, endorsement } of listed) {
    const key = keyIn(publicKey);
    if (
      key?.asymmetricKeyType !== 'ed25519' ||
      fingerprintOf(key) !== fingerprint ||
      keys.has(fingerprint)
    )
      throw new PackFault('a public key does not match its fingerprint');
    if (predecessor && !holds(message('key', tenant, fingerprint), predecessor, endorsement ?? ''))
      throw new PackFault(`the key ${fingerprint} was not signed by the key before it`);
    keys.set(fingerprint, key);
    predecessor = key;
  }
  return keys;
}

function keyIn(pem: string): KeyObject | undefined {
  try {
    return createPublicKey(pem);
  } catch {
    return undefined;
  }
}
