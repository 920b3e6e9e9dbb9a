import type { TenantTransaction } from '#libs/database';
import { searchKey, type StoredEvent } from './record.js';

/** Both ends are included. */
export interface TimeRange {
  readonly from?: Date;
  readonly to?: Date;
}

export interface EventFilter extends TimeRange {
  readonly type?: string;
  readonly caller?: string;
  readonly session?: string;
  readonly tool?: string;
  readonly decision?: string;
  readonly callId?: string;
}

export interface EventPage {
  readonly limit: number;
  readonly order?: 'asc' | 'desc';
  /** The sequence number that the previous page ended at. */
  readonly after?: number;
}

/** Sequence numbers, as text, between which all of a period's events lie. Nothing if it has none. */
async function boundsOf(
  { manager }: TenantTransaction,
  { from, to }: TimeRange,
): Promise<Record<'first' | 'last', string> | undefined> {
  const [bounds] = await manager.query<Record<'first' | 'last', string>[]>(
    'SELECT first::text, last::text FROM blocks_of_period($1, $2)',
    [from ?? '-infinity', to ?? 'infinity'],
  );
  return bounds;
}

export async function searchEvents(
  tx: TenantTransaction,
  filter: EventFilter,
  page: EventPage,
): Promise<StoredEvent[]> {
  const { manager, tenantId } = tx;
  const bounds = (filter.from ?? filter.to) && (await boundsOf(tx, filter));
  if ((filter.from ?? filter.to) && !bounds) return [];
  const descending = page.order === 'desc';
  const searchesDetails = (filter.callId ?? filter.session ?? filter.tool) !== undefined;
  const rangeIn = (table: string): [string, unknown][] => [
    [`${table}.seq ${descending ? '<' : '>'}`, page.after],
    [`${table}.seq >=`, bounds?.first],
    [`${table}.seq <=`, bounds?.last],
  ];
  const tests: [string, unknown][] = [
    ['l.tenant_id =', tenantId],
    ...rangeIn('l'),
    // PostgreSQL carries no range across a join, and would read a busy tool's index from its end.
    ...(searchesDetails ? rangeIn('d') : []),
    ['l.type =', searchKey(filter.type)],
    ['l.actor_id =', searchKey(filter.caller)],
    ['l.outcome =', searchKey(filter.decision)],
    ['l.time >=', filter.from],
    ['l.time <=', filter.to],
    ['d.call_id =', searchKey(filter.callId)],
    ['d.session =', searchKey(filter.session)],
    ['d.tool =', searchKey(filter.tool)],
  ];
  const given = tests.filter(([, value]) => value !== undefined && value !== null);
  // Unless details are searched, they are fetched row by row, and only for the page.
  const details = searchesDetails
    ? 'JOIN audit_details d ON d.tenant_id = l.tenant_id AND d.seq = l.seq'
    : 'LEFT JOIN LATERAL (SELECT * FROM audit_details WHERE tenant_id = l.tenant_id AND seq = l.seq LIMIT 1) d ON true';
  return manager.query(
    `SELECT l.seq, l.id, l.time, l.type, l.actor_id AS "actorId", l.outcome, l.record, l.hash, l.mac,
            d.salt, d.detail, d.call_id AS "callId", d.session, d.tool
     FROM audit_log l ${details}
     WHERE ${given.map(([test], index) => `${test} $${index + 2}`).join(' AND ')}
     ORDER BY l.seq ${descending ? 'DESC' : 'ASC'} LIMIT $1`,
    [page.limit, ...given.map(([, value]) => value)],
  );
}

export type ScannedEvent = Pick<StoredEvent, 'seq' | 'time' | 'type' | 'outcome'> & {
  /** JSON text, unless it was erased. */
  readonly detail: string | null;
};

/** The first and last sequence numbers of a period, unless it has no events. */
export async function spanOf(
  tx: TenantTransaction,
  { from, to }: TimeRange,
): Promise<{ first: number; last: number } | undefined> {
  const bounds = await boundsOf(tx, { from, to });
  if (!bounds) return undefined;
  const [span] = await tx.manager.query<{ first: number; last: number }[]>(
    `SELECT min(seq) AS first, max(seq) AS last FROM audit_log
     WHERE tenant_id = $1 AND time BETWEEN $2 AND $3 AND seq BETWEEN $4 AND $5 HAVING min(seq) IS NOT NULL`,
    [tx.tenantId, from ?? '-infinity', to ?? 'infinity', bounds.first, bounds.last],
  );
  return span;
}

/** The events of some types among a short run of sequence numbers, which bounds the work of any plan. */
export async function scanEvents(
  { manager, tenantId }: TenantTransaction,
  { types, from, to }: TimeRange & { readonly types: readonly string[] },
  [first, last]: readonly [number, number],
): Promise<ScannedEvent[]> {
  const rows = await manager.query<StoredEvent[]>(
    `WITH run AS MATERIALIZED (
       SELECT seq, time, type, outcome FROM audit_log WHERE tenant_id = $1 AND seq BETWEEN $2 AND $3)
     SELECT run.*, (SELECT detail FROM audit_details WHERE tenant_id = $1 AND seq = run.seq)
     FROM run WHERE type = ANY ($4) AND time BETWEEN $5 AND $6 ORDER BY seq`,
    [tenantId, first, last, types, from ?? '-infinity', to ?? 'infinity'],
  );
  return rows.map((row) => ({ ...row, detail: row.detail?.toString() ?? null }));
}

/** One statement sees an event in the intake or in the chain, even while a worker moves it. */
export async function hasActed(
  { manager, tenantId }: TenantTransaction,
  id: string,
): Promise<boolean> {
  const rows = await manager.query<unknown[]>(
    `SELECT WHERE EXISTS (SELECT FROM audit_log WHERE tenant_id = $1 AND actor_id = $2)
       OR EXISTS (SELECT FROM audit_intake WHERE tenant_id = $1 AND position($3::bytea IN body) > 0)`,
    [tenantId, id, Buffer.from(`"actor":"${id}"`)],
  );
  return rows.length > 0;
}
