import { z } from 'zod';
import { describeSize } from '#libs/base/units';
import { LIMITS } from '#libs/platform/config';
import { timestamp } from '../../http/fields.js';

const pem = z
  .string('must be PEM text')
  .min(1, 'is empty')
  .max(LIMITS.pemBytes, `is past the limit of ${describeSize(LIMITS.pemBytes)}`)
  .nullable()
  .optional();

export const TlsFields = z.strictObject({
  ca: pem.describe('The only CAs that may vouch for the server, in PEM'),
  cert: pem.describe("Gatehouse's client certificate with its chain, and perhaps its key, in PEM"),
  key: pem.describe('Its private key, without a passphrase. Stored encrypted.'),
});
export type TlsFields = z.infer<typeof TlsFields>;

const certificates = z
  .array(
    z.object({
      subject: z.string(),
      issuer: z.string(),
      fingerprint: z.string().describe('SHA-256, as openssl prints it'),
      validFrom: timestamp,
      expiresAt: timestamp,
    }),
  )
  .readonly();

export const tlsViewSchema = z.object({
  ca: certificates,
  cert: certificates.describe('The client certificate, and then its chain'),
  expiry: z
    .enum(['soon', 'past'])
    .optional()
    .describe('One of them expires within 30 days, or has expired. warnings names it.'),
});
