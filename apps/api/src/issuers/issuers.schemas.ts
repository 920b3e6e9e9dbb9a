import { z } from 'zod';
import { REPLAY_MODES, type Issuer } from '#libs/database';
import { KEY_ALGORITHMS, SECRET_ALGORITHMS, TOKEN_LIMITS } from '#libs/auth/identity';
import type { JsonObject } from '#libs/base/json';
import { label, labels, timestamp, withoutControls } from '../http/fields.js';
import { pick } from '../http/views.js';

/** Compared with a token's claim exactly, so it is not trimmed. */
const exact = withoutControls(z.string().min(1).max(500)).refine(
  (text) => text === text.trim(),
  'must not start or end with a space',
);

export function isWebUrl(text: string): boolean {
  const url = /^https?:\/\/[!-~]+$/.test(text) ? URL.parse(text) : null;
  return url !== null && !url.username && !url.password;
}

const webUrl = z
  .string()
  .max(2000)
  .refine(isWebUrl, 'must be an http or https URL with no user name or password');

const keySet = z.looseObject({
  keys: z.array(z.record(z.string(), z.unknown())).min(1).max(TOKEN_LIMITS.keysPerSet),
});

const roleMap = z
  .record(exact, z.union([label, labels]))
  .refine((map) => Object.keys(map).length <= 1000, 'must have at most 1000 entries');

const settings = z.strictObject({
  audience: exact.describe('What the aud claim must hold'),
  rolesClaim: label.describe("A claim's literal name, or else a dotted path"),
  roleMap: roleMap
    .nullable()
    .describe("From the claim's values to roles. A value that it leaves out gives no role."),
  replay: z.enum(REPLAY_MODES, 'must be bearer, dpop or single-use'),
  algorithms: z
    .array(z.enum([...KEY_ALGORITHMS, ...SECRET_ALGORITHMS]))
    .min(1)
    .max(20)
    .describe('By default HS256 with a secret, and otherwise all that use public keys'),
  discoveryUrl: webUrl.describe("The discovery document, if it is not at the issuer's address"),
  jwks: z
    .union([webUrl, keySet], { error: 'must be a URL, or a key set with 1 to 100 keys' })
    .describe('A key set or its URL, in place of discovery'),
  secret: z
    .string()
    .min(16)
    .max(1024)
    .refine((text) => !text.includes('-----BEGIN'), 'must be a shared secret, and not a PEM key')
    .describe('An HMAC secret, in place of discovery. It is never shown again.'),
});

export const EditIssuer = settings.partial();
export type EditIssuer = z.infer<typeof EditIssuer>;

export const AddIssuer = EditIssuer.extend({
  issuer: exact.describe('What the iss claim must be, exactly'),
  audience: settings.shape.audience,
  apiAccess: z
    .boolean()
    .default(false)
    .describe("For owners: its tokens give members' rights in this API, and none at the proxy"),
});
export type AddIssuer = z.infer<typeof AddIssuer>;

export const IssuerView = z.object({
  id: z.uuid(),
  issuer: z.string(),
  audience: z.string(),
  rolesClaim: z.string(),
  roleMap: z.record(z.string(), z.union([z.string(), z.array(z.string())])).nullable(),
  replay: z.enum(REPLAY_MODES),
  algorithms: z.array(z.string()),
  keySource: z.enum(['discovery', 'jwks', 'secret']),
  discoveryUrl: z.string().nullable(),
  jwks: z.union([z.string(), z.record(z.string(), z.unknown())]).nullable(),
  apiAccess: z.boolean(),
  markedBy: z.uuid().nullable().describe('With apiAccess, the owner who chose its keys'),
  createdAt: timestamp,
});
export type IssuerView = z.infer<typeof IssuerView>;

export const SavedIssuer = IssuerView.extend({ warnings: z.array(z.string()) });
export type SavedIssuer = z.infer<typeof SavedIssuer>;

export const issuerView = (row: Issuer): IssuerView =>
  pick(IssuerView, {
    ...row,
    keySource: row.sealedSecret ? 'secret' : row.discoveryUrl ? 'discovery' : 'jwks',
    jwks: row.jwks ? (JSON.parse(row.jwks) as JsonObject) : row.jwksUrl,
    apiAccess: row.markedBy !== null,
  });
