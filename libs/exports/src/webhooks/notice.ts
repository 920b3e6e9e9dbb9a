import type { WebhookEvent } from '#libs/database';

interface Caller {
  readonly id: string | null;
  readonly name: string | null;
}

interface OfApproval {
  readonly approvalId: string;
  readonly tool: string | null;
  readonly caller: Caller;
}

/** What each type of notice says. None has room for a call's arguments. */
export interface NoticeFields {
  'approval.requested': OfApproval & {
    readonly rules: readonly string[];
    readonly expiresAt: string | null;
  };
  'approval.voted': OfApproval & {
    readonly vote: string;
    readonly status: string | null;
    readonly by: string | null;
    readonly reason: string | null;
  };
  'approval.expired': OfApproval;
  'threat.alert': {
    readonly callId: string;
    readonly tool: string | null;
    readonly caller: Caller;
    readonly decision: string;
    readonly threatScore: number | null;
    readonly detectors: readonly string[];
  };
  'tool.changed': {
    readonly server: string;
    readonly count: number;
    readonly tools: readonly { readonly name: string | null; readonly change: string | null }[];
    readonly instructions: boolean;
  };
  'server.certificate_expiring': Readonly<
    Record<'server' | 'field' | 'subject' | 'fingerprint' | 'expiresAt', string>
  >;
  'connector.disconnected': { readonly connector: string; readonly lastSeenAt: string | null };
  'siem.failing': {
    readonly destinationId: string;
    readonly origin: string | null;
    readonly cause: 'failures' | 'rejected';
    readonly reason: string | null;
  };
  'audit.broken': {
    readonly cause: 'verification' | 'head_mismatch' | 'intake_rejected' | 'rewritten';
    readonly reason: string | null;
    readonly verificationId: string | null;
    readonly firstBadSeq: number | null;
  };
  'webhook.summary': { readonly counts: Partial<Record<WebhookEvent, number>> };
  'webhook.test': { readonly webhookId: string };
}

export type Notice<Types extends keyof NoticeFields = keyof NoticeFields> = {
  [Type in Types]: {
    readonly type: Type;
    readonly timestamp: string;
    readonly data: NoticeFields[Type];
  };
}[Types];

/** A notice for every webhook that asks for its type, with the audit event that it tells of. */
export interface PendingNotice {
  readonly eventId: string | null;
  readonly notice: Notice<WebhookEvent>;
}

/** For damage that the chain itself cannot be trusted to tell of. */
export function brokenChain(data: NoticeFields['audit.broken']): PendingNotice {
  return {
    eventId: null,
    notice: { type: 'audit.broken', timestamp: new Date().toISOString(), data },
  };
}
