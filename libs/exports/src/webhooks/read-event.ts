import { z } from 'zod';
import { clip } from '#libs/base/json';
import { EVENT_TYPES, isCall, type EventType } from '#libs/contracts/event-types';
import type { EventFields, EventView } from '#libs/contracts/events';
import type { NoticeFields, PendingNotice } from './notice.js';

/** These are news only with `alert: true`. */
export const CALL_TYPES: readonly EventType[] = EVENT_TYPES.filter(isCall);
export const OTHER_TYPES: readonly EventType[] = [
  'approval.requested',
  'approval.voted',
  'approval.expired',
  'tool.changed',
  'server.certificate_expiring',
  'connector.disconnected',
  'siem.failing',
  'audit.verified',
  'audit.head_mismatch',
  'audit.intake_rejected',
];

const NAMED = 10;

/** These go into a column, a header and a link. A damaged chain may hold anything in their place. */
const recordSchema = z.object({
  id: z.uuid(),
  time: z.iso.datetime(),
  outcome: z.string().max(100),
});
const idSchema = z.uuid().nullable().catch(null);
const SERVER_NAME = /^[\w.-]{1,200}$/;

const text = (value: unknown): string | null => (typeof value === 'string' ? clip(value) : null);

/** Only a pinned tool is named in full: the name of a resource is its call's argument. */
function toolOf(event: EventFields): string | null {
  const tool = text(event.tool);
  if (event.toolDigest) return tool;
  return tool && `${tool.includes('/') ? tool.split('/', 1).join() : ''}/…`;
}

const distinct = (names: string[] = []): string[] =>
  [...new Set(names.map((name) => clip(name)))].slice(0, NAMED);

/**
 * All that may leave Gatehouse. A finding's `where` is left out, since it names arguments.
 * `asked` is an approval's first event, which alone says what it is about.
 */
export function noticeOf(
  event: EventView,
  asked: EventFields = event,
): PendingNotice['notice'] | undefined {
  if (!recordSchema.safeParse(event).success) return undefined;
  const { type, time: timestamp, outcome, server, firstBadSeq = null } = event;
  const reason = text(event.reason);
  const caller = { id: text(asked.caller?.id), name: text(asked.caller?.name) };
  const about = { tool: toolOf(asked), caller };
  const approvalId = idSchema.parse(event.approvalId);
  const approval = approvalId === null ? undefined : { approvalId, ...about };
  const broken = (
    cause: NoticeFields['audit.broken']['cause'],
    why: string | null,
  ): PendingNotice['notice'] => ({
    type: 'audit.broken',
    timestamp,
    data: { cause, reason: why, verificationId: idSchema.parse(event.verificationId), firstBadSeq },
  });

  switch (type) {
    case 'approval.requested': {
      const rules = distinct(event.rules?.map(({ rule }) => rule));
      const expiresAt = text(event.expiresAt);
      return approval && { type, timestamp, data: { ...approval, rules, expiresAt } };
    }
    case 'approval.voted': {
      const vote = { vote: outcome, status: text(event.status), by: text(event.by?.email), reason };
      return approval && { type, timestamp, data: { ...approval, ...vote } };
    }
    case 'approval.expired':
      return approval && { type, timestamp, data: approval };
    case 'tool.changed': {
      if (typeof server !== 'string' || !SERVER_NAME.test(server)) return undefined;
      const { count = 0, tools: all = [], instructions } = event;
      const tools = all
        .slice(0, NAMED)
        .map(({ name, change }) => ({ name: text(name), change: text(change) }));
      return {
        type,
        timestamp,
        data: { server, count, tools, instructions: Boolean(instructions) },
      };
    }
    case 'server.certificate_expiring': {
      const { certificate } = event;
      if (typeof server !== 'string' || !SERVER_NAME.test(server) || !certificate) return undefined;
      const { field, subject, fingerprint, expiresAt } = certificate;
      const facts = {
        field: clip(field),
        subject: clip(subject),
        fingerprint: clip(fingerprint),
        expiresAt: clip(expiresAt),
      };
      return { type, timestamp, data: { server, ...facts } };
    }
    case 'connector.disconnected': {
      const connector = event.connector?.name;
      if (typeof connector !== 'string' || !SERVER_NAME.test(connector)) return undefined;
      return { type, timestamp, data: { connector, lastSeenAt: text(event.lastSeenAt) } };
    }
    case 'siem.failing': {
      const destinationId = idSchema.parse(event.siem?.id);
      if (destinationId === null) return undefined;
      const cause = event.cause === 'rejected' ? 'rejected' : 'failures';
      const origin = text(event.siem?.origin);
      return { type, timestamp, data: { destinationId, origin, cause, reason } };
    }
    case 'audit.verified':
      return outcome === 'broken' ? broken('verification', reason) : undefined;
    case 'audit.head_mismatch':
      return broken('head_mismatch', 'the chain did not end where its signed head said');
    case 'audit.intake_rejected':
      if (event.cause === 'repeat') return undefined;
      return broken('intake_rejected', 'an event that waited for the chain was forged');
    default: {
      const { alert, heldMs, findings, threatScore = null } = event;
      const callId = idSchema.parse(event.callId);
      // A call that was held is recorded again when its wait ends, and has had its alert.
      if (!isCall(type) || !alert || callId === null || heldMs !== undefined) return undefined;
      const detectors = distinct(findings?.map(({ detector }) => detector));
      const threat = { decision: outcome, threatScore, detectors };
      return { type: 'threat.alert', timestamp, data: { callId, ...about, ...threat } };
    }
  }
}
