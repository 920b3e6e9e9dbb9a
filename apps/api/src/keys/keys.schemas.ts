import { z } from 'zod';
import { KEY_STATES, type TenantKey } from '#libs/database';
import { KEY_PURPOSES } from '#libs/keyring';
import { overlapEndOf } from '#libs/key-rotation';
import { durationWithin, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

export const RotateKey = z.strictObject({
  retireNow: z
    .boolean()
    .default(false)
    .describe('After a leak of a token key: every earlier key stops counting at once.'),
});
export type RotateKey = z.infer<typeof RotateKey>;

export const RotatedKey = z.object({ keyId: z.uuid() });
export type RotatedKey = z.infer<typeof RotatedKey>;

export const Schedule = z.strictObject({
  every: durationWithin('1d', '3650d').nullable().describe('Such as 90d; null for never'),
});
export type Schedule = z.infer<typeof Schedule>;

export const KeyView = z.object({
  keyId: z.uuid(),
  purpose: z.enum(KEY_PURPOSES),
  state: z.enum(KEY_STATES),
  createdAt: timestamp,
  rotateEvery: z.string().nullable(),
  rotatesAt: timestamp.nullable().describe('For an active key with a schedule'),
  retiresAt: timestamp.nullable().describe('For a retiring key, at the earliest'),
  retiredAt: timestamp.nullable(),
});
export type KeyView = z.infer<typeof KeyView>;

export const keyView = (key: TenantKey): KeyView =>
  pick(KeyView, {
    ...key,
    keyId: key.id,
    rotatesAt: key.state === 'active' ? key.dueAt : null,
    retiresAt: key.state === 'retiring' ? overlapEndOf(key) : null,
  });
