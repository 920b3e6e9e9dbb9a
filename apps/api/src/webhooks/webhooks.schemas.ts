import { z } from 'zod';
import {
  DELIVERY_STATUSES,
  NOTICE_TYPES,
  WEBHOOK_EVENTS,
  WEBHOOK_FORMATS,
  type Webhook,
  type WebhookDelivery,
} from '#libs/database';
import { overlapEndOf, type Notice } from '#libs/exports/webhooks';
import { label, outboundUrl, overlap, timestamp } from '../http/fields.js';
import { ById } from '../http/paging.js';
import { pick } from '../http/views.js';

const url = outboundUrl().describe('Stored encrypted; only its origin is shown again');
const format = z.enum(WEBHOOK_FORMATS);
const events = z.array(z.enum(WEBHOOK_EVENTS)).min(1).max(100);

export const AddWebhook = z.strictObject({
  url,
  format: format.default('standard'),
  events: events.default([...WEBHOOK_EVENTS]),
  description: label.nullable().default(null),
});
export type AddWebhook = z.infer<typeof AddWebhook>;

export const EditWebhook = z
  .strictObject({ url, format, events, description: label.nullable(), enabled: z.boolean() })
  .partial();
export type EditWebhook = z.infer<typeof EditWebhook>;

export const RotateSecret = z.strictObject({ overlap });
export type RotateSecret = z.infer<typeof RotateSecret>;

export const WebhookView = z.object({
  id: z.uuid(),
  origin: z.string().describe("The URL's scheme, host and port"),
  format,
  events,
  description: z.string().nullable(),
  enabled: z.boolean(),
  previousSecretUntil: timestamp.nullable().describe('Until then both secrets sign'),
  createdAt: timestamp,
});
export type WebhookView = z.infer<typeof WebhookView>;

export const NewWebhook = WebhookView.extend({
  secret: z.string().describe('Signs every message. Shown only this once.'),
});
export type NewWebhook = z.infer<typeof NewWebhook>;

export const webhookView = (row: Webhook): WebhookView =>
  pick(WebhookView, {
    ...row,
    events: WEBHOOK_EVENTS.filter((event) => row.events.includes(event)),
    enabled: row.enabledSince !== null,
    previousSecretUntil: overlapEndOf(row) ?? null,
  });

export const DeliveryQuery = ById.extend({ status: z.enum(DELIVERY_STATUSES).optional() });
export type DeliveryQuery = z.infer<typeof DeliveryQuery>;

export const DeliveryView = z.object({
  id: z.uuid().describe('The webhook-id header of every attempt'),
  type: z.enum(NOTICE_TYPES),
  eventId: z.uuid().nullable().describe('The audit event that it tells of'),
  data: z.record(z.string(), z.unknown()),
  status: z.enum(DELIVERY_STATUSES),
  attempts: z.array(
    z.object({
      at: timestamp,
      durationMs: z.int(),
      httpStatus: z.int().nullable(),
      error: z.string().nullable(),
    }),
  ),
  nextAttemptAt: timestamp.nullable(),
  createdAt: timestamp,
});
export type DeliveryView = z.infer<typeof DeliveryView>;

export function deliveryView(row: WebhookDelivery): DeliveryView {
  const { data } = JSON.parse(row.notice) as Notice;
  return pick(DeliveryView, { ...row, data: { ...data }, nextAttemptAt: row.dueAt });
}
