import { Column, Entity, Index, Unique } from 'typeorm';
import { BelongsToTenant, DeletedWith, OfTenant, TenantRow } from './tenant.js';

export const WEBHOOK_FORMATS = ['standard', 'slack'] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

/** What a webhook can ask for. */
export const WEBHOOK_EVENTS = [
  'approval.requested',
  'approval.voted',
  'approval.expired',
  'threat.alert',
  'tool.changed',
  'server.certificate_expiring',
  'connector.disconnected',
  'siem.failing',
  'audit.broken',
] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

export const NOTICE_TYPES = [...WEBHOOK_EVENTS, 'webhook.summary', 'webhook.test'] as const;
export type NoticeType = (typeof NOTICE_TYPES)[number];

export const DELIVERY_STATUSES = ['pending', 'delivered', 'failed'] as const;

export interface DeliveryAttempt {
  readonly at: string;
  readonly durationMs: number;
  readonly httpStatus: number | null;
  readonly error: string | null;
}

@Entity('webhooks')
@BelongsToTenant('webhooks_tenant')
export class Webhook extends TenantRow {
  @Column('text') format!: WebhookFormat;
  @Column('text', { array: true }) events!: WebhookEvent[];
  @Column('text', { nullable: true }) description!: string | null;
  /** All that is ever shown of the URL. */
  @Column('text') origin!: string;
  @Column('bytea') sealedUrl!: Buffer;
  @Column('bytea') sealedSecret!: Buffer;
  /** After a rotation, messages are signed with this one too, until its time is up. */
  @Column('bytea', { nullable: true }) sealedPreviousSecret!: Buffer | null;
  @Column('timestamptz', { nullable: true }) previousSecretUntil!: Date | null;
  /** It hears of nothing earlier. Null while it is disabled. */
  @Column('timestamptz', { nullable: true }) enabledSince!: Date | null;
  /** Until then it gets no request: a worker is sending one, or the receiver needs a rest. */
  @Column('timestamptz') freeAt!: Date;
}

/** The last record of the chain that was looked at. Only a tenant with an enabled webhook has one. */
@Entity('webhook_cursors')
@BelongsToTenant('webhook_cursors_tenant')
export class WebhookCursor extends OfTenant {
  @Column('bigint') seq!: number;
  @Column('bytea') hash!: Buffer;
  @Column('timestamptz') movedAt!: Date;
}

@Entity('webhook_deliveries')
@DeletedWith(() => Webhook, 'webhookId', 'webhook_deliveries_webhook')
@Unique('webhook_deliveries_event', ['tenantId', 'webhookId', 'eventId'])
@Index('webhook_deliveries_log', ['tenantId', 'webhookId', 'id'])
@Index('webhook_deliveries_due', ['dueAt'], { where: "status = 'pending'" })
export class WebhookDelivery extends TenantRow {
  @Column('uuid') webhookId!: string;
  /** The audit event that it tells of, if any. */
  @Column('uuid', { nullable: true }) eventId!: string | null;
  @Column('text') type!: NoticeType;
  /** JSON text, since jsonb refuses some characters that a name may hold. */
  @Column('text') notice!: string;
  @Column('text') status!: (typeof DELIVERY_STATUSES)[number];
  /** Attempts begun. One that a crash cut short is missing from `attempts`. */
  @Column('integer') tries!: number;
  @Column('jsonb') attempts!: DeliveryAttempt[];
  /** The next attempt, while it is pending. */
  @Column('timestamptz', { nullable: true }) dueAt!: Date | null;
}
