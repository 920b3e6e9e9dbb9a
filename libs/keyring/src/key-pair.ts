import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import type { KeyMaterial } from './keyring.js';

/** What makes 32 bytes an Ed25519 key in PKCS #8 (RFC 8410). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export function keyPairOf({ secret }: KeyMaterial): Record<'privateKey' | 'publicKey', KeyObject> {
  const privateKey = createPrivateKey({
    key: Buffer.concat([PKCS8_PREFIX, secret]),
    format: 'der',
    type: 'pkcs8',
  });
  return { privateKey, publicKey: createPublicKey(privateKey) };
}
