import type { JsonObject } from '#libs/base/json';

export const EVENT_TYPES = [
  'tool.call',
  'tool.result',
  'resource.read',
  'resource.subscribe',
  'resource.result',
  'prompt.get',
  'prompt.result',
  'auth.failed',
  'request.throttled',
  'request.refused',
  'tenant.created',
  'tenant.suspended',
  'tenant.resumed',
  'tenant.quotas_set',
  'member.created',
  'member.updated',
  'member.removed',
  'agent.created',
  'agent.updated',
  'agent.removed',
  'caller.suspended',
  'caller.resumed',
  'api_key.created',
  'api_key.rotated',
  'api_key.revoked',
  'key.rotated',
  'key.retired',
  'key.scheduled',
  'master_key.rotated',
  'webhook.secret_rotated',
  'issuer.created',
  'issuer.updated',
  'issuer.removed',
  'login_provider.updated',
  'login_provider.removed',
  'login.succeeded',
  'login.signed_out',
  'login.ended',
  'oauth.granted',
  'oauth.revoked',
  'person.offboarded',
  'person.reinstated',
  'flow.marked',
  'flow.viewed',
  'flow.cleared',
  'approval.requested',
  'approval.voted',
  'approval.used',
  'approval.expired',
  'approval.voided',
  'server.created',
  'server.updated',
  'server.removed',
  'server.refreshed',
  'server.credential_rotated',
  'account.linked',
  'account.unlinked',
  'account.expired',
  'account.failed',
  'tool.annotated',
  'tool.changed',
  'tool.accepted',
  'policy.updated',
  'webhook.created',
  'webhook.updated',
  'webhook.removed',
  'webhook.tested',
  'webhook.disabled',
  'report.requested',
  'report.created',
  'report.failed',
  'report.downloaded',
  'report.deleted',
  'schedule.created',
  'schedule.updated',
  'schedule.removed',
  'schedule.skipped',
  'siem.created',
  'siem.updated',
  'siem.removed',
  'retention.updated',
  'erasure.requested',
  'audit.erased',
  'audit.gap',
  'audit.verified',
  'audit.intake_rejected',
  'audit.head_mismatch',
] as const;

export type EventType = (typeof EVENT_TYPES)[number];

const CALL_TYPES: readonly EventType[] = [
  'tool.call',
  'resource.read',
  'resource.subscribe',
  'prompt.get',
];

/** Whether events of this type have a decision as their outcome. */
export const isCall = (type: EventType): boolean => CALL_TYPES.includes(type);

export interface AuditEvent {
  readonly type: EventType;
  /** A member's or a caller's id; null for Gatehouse itself, or for someone unknown. */
  readonly actor: string | null;
  /** For a call, its decision. It outlives the detail, so it holds nothing personal. */
  readonly outcome: string;
  /** Its `callId`, `session` and `tool` can be searched for. */
  readonly detail: JsonObject;
}
