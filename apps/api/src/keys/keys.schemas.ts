import { z } from 'zod';
import { KEY_STATES, type TenantKey } from '#libs/database';
import { KEY_PURPOSES } from '#libs/keyring';
import { overlapEndOf } from '#libs/key-rotation';
import { durationWithin } from '../http/durations.js';
import { timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

export const rotateKeySchema = z.strictObject({
  retireNow: z
    .boolean()
    .default(false)
    .describe('After a leak of a token key: every earlier key stops counting at once.'),
});
export type RotateKey = z.output<typeof rotateKeySchema>;

export const rotatedKeySchema = z.object({ keyId: z.uuid() });
export type RotatedKey = z.output<typeof rotatedKeySchema>;

export const scheduleSchema = z.strictObject({
  every: durationWithin('1d', '3650d').nullable().describe('Such as 90d; null for never'),
});
export type Schedule = z.output<typeof scheduleSchema>;

export const keySchema = z.object({
  keyId: z.uuid(),
  purpose: z.enum(KEY_PURPOSES),
  state: z.enum(KEY_STATES),
  createdAt: timestamp,
  rotateEvery: z.string().nullable(),
  rotatesAt: timestamp.nullable().describe('For an active key with a schedule'),
  retiresAt: timestamp.nullable().describe('For a retiring key, at the earliest'),
  retiredAt: timestamp.nullable(),
});
export type KeyView = z.output<typeof keySchema>;

export const keyView = (key: TenantKey): KeyView =>
  pick(keySchema, {
    ...key,
    keyId: key.id,
    rotatesAt: key.state === 'active' ? key.dueAt : null,
    retiresAt: key.state === 'retiring' ? overlapEndOf(key) : null,
  });
