import { z } from 'zod';
import type { ApiKey } from '#libs/database';
import { durationWithin, overlap, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

const expiresIn = durationWithin('1s', '3650d').nullable();

export const AddKey = z
  .strictObject({
    agentId: z.uuid().optional(),
    memberId: z.uuid().optional(),
    expiresIn: expiresIn.default(null).describe('Such as 90d; null for never'),
  })
  .refine(({ agentId, memberId }) => !agentId !== !memberId, 'give either agentId or memberId');
export type AddKey = z.infer<typeof AddKey>;

export const RotateApiKey = z.strictObject({
  overlap,
  expiresIn: expiresIn.optional().describe('By default, what the old key was issued for'),
});
export type RotateApiKey = z.infer<typeof RotateApiKey>;

export const IssuedKey = z.object({
  keyId: z.uuid(),
  apiKey: z.string().describe('It is shown only this once.'),
});
export type IssuedKey = z.infer<typeof IssuedKey>;

export const ApiKeyView = z.object({
  keyId: z.uuid(),
  agentId: z.uuid().nullable(),
  memberId: z.uuid().nullable(),
  createdAt: timestamp,
  expiresAt: timestamp.nullable(),
  lastUsedAt: timestamp.nullable().describe('It may be up to a minute behind.'),
  revokedAt: timestamp.nullable(),
});
export type ApiKeyView = z.infer<typeof ApiKeyView>;

export const apiKeyView = (row: ApiKey): ApiKeyView => pick(ApiKeyView, { ...row, keyId: row.id });
