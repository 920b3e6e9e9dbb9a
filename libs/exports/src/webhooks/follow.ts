import { readFiltered, searchEvents, type FilteredRecord } from '#libs/audit';
import { eventView, type EventFields } from '#libs/contracts/events';
import { AuditHead, WebhookCursor, type TenantTransaction } from '#libs/database';
import { announce } from './enqueue.js';
import { lockWebhooks } from './lock.js';
import { brokenChain, type PendingNotice } from './notice.js';
import { CALL_TYPES, noticeOf, OTHER_TYPES } from './read-event.js';
import { lastRecordBefore, wasRewritten } from './rewritten.js';

const BATCH = 500;

/**
 * Turns the next records of the chain into deliveries. The cursor moves in the same transaction,
 * so a crash or a second worker loses and doubles nothing.
 */
export async function followChain(
  tx: TenantTransaction,
): Promise<{ due: readonly string[]; more: boolean }> {
  const { manager, tenantId } = tx;
  await lockWebhooks(tx);
  const cursor = await manager.findOneBy(WebhookCursor, { tenantId });
  const head = await manager.findOneBy(AuditHead, { tenantId });
  if (!cursor || !head || (head.seq === cursor.seq && head.hash.equals(cursor.hash)))
    return { due: [], more: false };

  const notices: PendingNotice[] = [];
  let after = cursor.seq;
  if (await wasRewritten(tx, cursor, head)) {
    const reason = 'the chain no longer ends with, or leads on from, a record that it had before';
    notices.push(
      brokenChain({ cause: 'rewritten', reason, verificationId: null, firstBadSeq: null }),
    );
    after = await lastRecordBefore(tx, cursor);
  }

  // Ordinary calls are left out in the database. One that only looks like an alert stops at `noticeOf`.
  const types = { always: OTHER_TYPES, ifAlert: CALL_TYPES };
  const rows = await readFiltered(tx, { after, upTo: head.seq, limit: BATCH }, types);
  for (const row of rows) notices.push(...(await noticesIn(tx, row)));
  const last = rows.length === BATCH ? rows.at(-1) : undefined;
  const { seq, hash } = last ?? head;
  await manager.update(WebhookCursor, { tenantId }, { seq, hash, movedAt: new Date() });
  return { due: await announce(tx, notices), more: last !== undefined };
}

async function noticesIn(tx: TenantTransaction, row: FilteredRecord): Promise<PendingNotice[]> {
  if (!row.record) return [];
  const event = eventView({ ...row, record: row.record });
  const followsRequest = event.type === 'approval.voted' || event.type === 'approval.expired';
  const notice = noticeOf(event, followsRequest ? await requestOf(tx, event) : event);
  return notice ? [{ eventId: event.id, notice }] : [];
}

async function requestOf(tx: TenantTransaction, { callId }: EventFields): Promise<EventFields> {
  const [asked] = callId
    ? await searchEvents(tx, { type: 'approval.requested', callId }, { limit: 1 })
    : [];
  return asked ? eventView(asked) : {};
}
