import { eventView, type EventBytes } from '#libs/contracts/events';
import { noticeOf, type Notice } from '#libs/exports/webhooks';
import type { Alert } from './overview.schemas.js';

const FATES: Readonly<Record<string, string>> = { allow: 'allowed', deny: 'refused', hold: 'held' };

function describe({ type, data }: Notice): Omit<Alert, 'seq' | 'time'> | undefined {
  switch (type) {
    case 'threat.alert': {
      const { callId, tool, caller, decision, threatScore, detectors } = data;
      const signs = detectors.map((detector) => detector.replaceAll('_', ' ')).join(', ');
      return {
        type,
        summary: `A call of ${tool ?? 'a tool'} scored ${threatScore ?? 'high'}${signs && ` (${signs})`} and was ${FATES[decision] ?? decision}.`,
        callId,
        tool: tool ?? undefined,
        caller,
        decision,
        threatScore: threatScore ?? undefined,
      };
    }
    case 'tool.changed': {
      const { server, count, tools, instructions } = data;
      const noun = tools.some(({ name }) => name?.startsWith('ui://')) ? 'view' : 'tool';
      const offers = [
        ...(count > 0 ? [`${count} new or changed ${noun}${count === 1 ? '' : 's'}`] : []),
        ...(instructions ? ['changed instructions'] : []),
      ];
      return { type, summary: `${server} offered ${offers.join(' and ') || 'changes'}.`, server };
    }
    case 'server.certificate_expiring': {
      const { server, subject, expiresAt } = data;
      const summary = `The certificate ${subject} of ${server} is valid only until ${expiresAt.slice(0, 10)}.`;
      return { type, summary, server };
    }
    case 'connector.disconnected': {
      const { connector } = data;
      return { type, summary: `The connector ${connector} lost its last instance.`, connector };
    }
    case 'siem.failing': {
      const { destinationId, origin, cause, reason } = data;
      const what = cause === 'rejected' ? 'rejected an event' : 'kept failing';
      const summary = `The SIEM at ${origin} ${what}: ${reason?.replace(/\.$/, '')}.`;
      return { type, summary, destinationId };
    }
    case 'audit.broken': {
      const { reason, firstBadSeq, verificationId } = data;
      const place = firstBadSeq === null ? '' : ` at record ${firstBadSeq}`;
      return {
        type,
        summary: `The audit log is damaged${place}${reason ? `: ${reason}` : ''}.`,
        verificationId: verificationId ?? undefined,
      };
    }
    default:
      return undefined;
  }
}

/** What a webhook would be told of the event, and so nothing of a call's arguments. */
export function alertView(stored: EventBytes): Alert | undefined {
  const notice = noticeOf(eventView(stored));
  const described = notice && describe(notice);
  return described && { seq: stored.seq, time: notice.timestamp, ...described };
}
