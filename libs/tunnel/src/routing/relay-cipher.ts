import { createCipheriv, createDecipheriv } from 'node:crypto';

const TAG_BYTES = 16;

/**
 * AES-256-GCM for one end of a relay, under a key that no other relay has. The nonce is the count of
 * messages, which is not sent: so after one that was lost, repeated or changed, nothing opens.
 */
export class RelayCipher {
  private sent = 0;
  private received = 0;

  constructor(
    private readonly key: Buffer,
    private readonly isOpener: boolean,
  ) {}

  seal(plain: Buffer): Buffer[] {
    const cipher = createCipheriv('aes-256-gcm', this.key, nonceOf(this.isOpener, this.sent++));
    return [cipher.update(plain), cipher.final(), cipher.getAuthTag()];
  }

  open(sealed: Buffer): Buffer | undefined {
    const nonce = nonceOf(!this.isOpener, this.received++);
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.key, nonce, {
        authTagLength: TAG_BYTES,
      }).setAuthTag(sealed.subarray(-TAG_BYTES));
      const plain = decipher.update(sealed.subarray(0, -TAG_BYTES));
      decipher.final();
      return plain;
    } catch {
      return undefined;
    }
  }
}

function nonceOf(isFromOpener: boolean, count: number): Buffer {
  const nonce = Buffer.alloc(12);
  nonce.writeUInt8(Number(isFromOpener));
  nonce.writeUIntBE(count, 6, 6);
  return nonce;
}
