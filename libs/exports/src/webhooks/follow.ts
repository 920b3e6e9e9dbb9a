import { searchEvents } from '#libs/audit';
import { eventView, type EventFields } from '#libs/contracts/events';
import { AuditHead, WebhookCursor, type TenantTransaction } from '#libs/database';
import { announce } from './enqueue.js';
import { lockWebhooks } from './lock.js';
import { brokenChain, type News } from './notice.js';
import { CALL_TYPES, noticeOf, OTHER_TYPES } from './read-event.js';
import { lastRecordBefore, wasRewritten } from './rewritten.js';

const BATCH = 500;

interface Row {
  readonly seq: number;
  readonly hash: Buffer;
  /** Null if it cannot be news. */
  readonly record: Buffer | null;
  readonly detail: Buffer | null;
}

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

  const news: News[] = [];
  let after = cursor.seq;
  if (await wasRewritten(tx, cursor, head)) {
    const reason = 'the chain no longer ends with, or leads on from, a record that it had before';
    news.push(brokenChain({ cause: 'rewritten', reason, verificationId: null, firstBadSeq: null }));
    after = await lastRecordBefore(tx, cursor);
  }

  const rows = await readRange(tx, after, head.seq);
  for (const row of rows) news.push(...(await newsIn(tx, row)));
  const last = rows.length === BATCH ? rows.at(-1) : undefined;
  const { seq, hash } = last ?? head;
  await manager.update(WebhookCursor, { tenantId }, { seq, hash, movedAt: new Date() });
  return { due: await announce(tx, news), more: last !== undefined };
}

/** Ordinary calls are sifted out in the database. An argument can pass the sieve, but not `noticeOf`. */
function readRange(
  { manager, tenantId }: TenantTransaction,
  after: number,
  upTo: number,
): Promise<Row[]> {
  return manager.query(
    `SELECT l.seq, l.hash, news.record, news.detail
     FROM (SELECT * FROM audit_log WHERE tenant_id = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT ${BATCH}) l
     LEFT JOIN LATERAL (
       SELECT l.record, d.detail
       FROM (SELECT (SELECT detail FROM audit_details WHERE tenant_id = $1 AND seq = l.seq) AS detail OFFSET 0) d
       WHERE (l.type = ANY ($4) OR l.type = ANY ($5))
         AND (l.type = ANY ($4) OR position('"alert":true'::bytea IN d.detail) > 0) LIMIT 1
     ) news ON true
     ORDER BY l.seq`,
    [tenantId, after, upTo, OTHER_TYPES, CALL_TYPES],
  );
}

async function newsIn(tx: TenantTransaction, row: Row): Promise<News[]> {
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
