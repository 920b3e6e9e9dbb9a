import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const FORMAT = Buffer.of(1);
const NONCE_END = 13;
const TAG_END = 29;

/** AES-256-GCM. `context` names the value's place, so that it cannot be moved to another row. */
export function seal(key: Buffer, plain: Buffer, context: string): Buffer {
  const nonce = randomBytes(NONCE_END - FORMAT.length);
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(context));
  const body = Buffer.concat([cipher.update(plain), cipher.final()]);
  return Buffer.concat([FORMAT, nonce, cipher.getAuthTag(), body]);
}

/** Throws unless the key and the context are those that it was sealed with. */
export function unseal(key: Buffer, sealed: Buffer, context: string): Buffer {
  if (sealed[0] !== FORMAT[0]) throw new Error(`unknown format of sealed value: ${sealed[0]}`);
  const nonce = sealed.subarray(FORMAT.length, NONCE_END);
  const decipher = createDecipheriv('aes-256-gcm', key, nonce, {
    authTagLength: TAG_END - NONCE_END,
  })
    .setAAD(Buffer.from(context))
    .setAuthTag(sealed.subarray(NONCE_END, TAG_END));
  return Buffer.concat([decipher.update(sealed.subarray(TAG_END)), decipher.final()]);
}
