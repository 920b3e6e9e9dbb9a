import type { TenantTransaction } from '#libs/database';
import type { StoredEvent } from '../record.js';

type Text = string | null;
type Length = number | null;
type Columns = [
  seq: number,
  id: string,
  time: number,
  type: string,
  actorId: Text,
  outcome: string,
  callId: Text,
  session: Text,
  tool: Text,
  ...lengths: Length[],
];

/**
 * The records after `after`, or from the very first row, in order. They come as one row, with all their
 * bytes in one value: decoding a row and five buffers for each would take longer than verifying them.
 */
export async function readRun(
  { manager, tenantId }: TenantTransaction,
  after: number | undefined,
  limit: number,
): Promise<StoredEvent[]> {
  const [run] = await manager.query<{ columns: Columns[] | null; bytes: Buffer }[]>(
    `WITH l AS MATERIALIZED (
       SELECT * FROM audit_log WHERE tenant_id = $1 ${after === undefined ? '' : 'AND seq > $3'} ORDER BY seq LIMIT $2)
     SELECT json_agg(json_build_array(l.seq, l.id, date_part('epoch', l.time), l.type, l.actor_id, l.outcome, d.call_id, d.session, d.tool,
              length(l.record), length(l.hash), length(l.mac), length(d.salt), length(d.detail))) AS columns,
            string_agg(l.record || l.hash || l.mac || coalesce(d.salt, '') || coalesce(d.detail, ''), '') AS bytes
     FROM l LEFT JOIN (
       SELECT * FROM audit_details WHERE tenant_id = $1 AND seq BETWEEN (SELECT min(seq) FROM l) AND (SELECT max(seq) FROM l)
     ) d USING (seq)`,
    after === undefined ? [tenantId, limit] : [tenantId, limit, after],
  );
  const { columns, bytes = Buffer.of() } = run ?? {};
  let at = 0;
  const take = (length: Length | undefined): Buffer => bytes.subarray(at, (at += length ?? 0));
  // Both aggregates take the rows in one order, whichever that is.
  const events = (columns ?? []).map(
    ([
      seq,
      id,
      time,
      type,
      actorId,
      outcome,
      callId,
      session,
      tool,
      record,
      hash,
      mac,
      salt,
      detail,
    ]) => ({
      seq,
      id,
      time: new Date(Math.round(time * 1e6) / 1000),
      type,
      actorId,
      outcome,
      callId,
      session,
      tool,
      record: take(record),
      hash: take(hash),
      mac: take(mac),
      salt: salt === null ? null : take(salt),
      detail: detail === null ? null : take(detail),
    }),
  );
  return events.sort((a, b) => a.seq - b.seq);
}
