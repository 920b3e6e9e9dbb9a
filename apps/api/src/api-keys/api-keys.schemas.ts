import { z } from 'zod';
import type { ApiKey } from '#libs/database';
import { durationWithin, overlap } from '../http/durations.js';
import { timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

const expiresIn = durationWithin('1s', '3650d').nullable();

export const addKeySchema = z
  .strictObject({
    agentId: z.uuid().optional(),
    memberId: z.uuid().optional(),
    expiresIn: expiresIn.default(null).describe('Such as 90d; null for never'),
  })
  .refine(({ agentId, memberId }) => !agentId !== !memberId, 'give either agentId or memberId');

export const rotateApiKeySchema = z.strictObject({
  overlap,
  expiresIn: expiresIn.optional().describe('By default, what the old key was issued for'),
});

export const issuedKeySchema = z.object({
  keyId: z.uuid(),
  apiKey: z.string().describe('It is shown only this once.'),
});

export const apiKeySchema = z.object({
  keyId: z.uuid(),
  agentId: z.uuid().nullable(),
  memberId: z.uuid().nullable(),
  createdAt: timestamp,
  expiresAt: timestamp.nullable(),
  lastUsedAt: timestamp.nullable().describe('It may be up to a minute behind.'),
  revokedAt: timestamp.nullable(),
});

export type AddKey = z.output<typeof addKeySchema>;
export type RotateApiKey = z.output<typeof rotateApiKeySchema>;
export type IssuedKey = z.infer<typeof issuedKeySchema>;
export type ApiKeyView = z.infer<typeof apiKeySchema>;

export const apiKeyView = (row: ApiKey): ApiKeyView =>
  pick(apiKeySchema, { ...row, keyId: row.id });
