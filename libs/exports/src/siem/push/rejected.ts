import { In, LessThanOrEqual, MoreThan, Raw } from 'typeorm';
import { searchEvents, type StoredEvent } from '#libs/audit';
import { SiemRejectedEvent, type SiemDestination, type TenantTransaction } from '#libs/database';
import type { Outcome } from './deliver.js';
import { PUSH_LIMITS, retryMs } from './limits.js';

// Events that a receiver refused. The cursor has passed them, so they are retried on their own.

type Destination = Pick<SiemDestination, 'tenantId' | 'id'>;

const RETRIED_AT_ONCE = 100;

const rowsOf = ({ tenantId, id }: Destination): { tenantId: string; destinationId: string } => ({
  tenantId,
  destinationId: id,
});

export const dueRejected = (
  { manager }: TenantTransaction,
  destination: Destination,
): Promise<SiemRejectedEvent[]> =>
  manager.find(SiemRejectedEvent, {
    where: { ...rowsOf(destination), retryAt: Raw((column) => `${column} <= now()`) },
    order: { retryAt: 'ASC', seq: 'ASC' },
    take: RETRIED_AT_ONCE,
  });

/** The first of these that make a batch. A record that the chain has lost cannot be sent any more. */
export async function eventsOf(
  tx: TenantTransaction,
  rows: readonly SiemRejectedEvent[],
): Promise<StoredEvent[]> {
  const events: StoredEvent[] = [];
  let bytes = 0;
  for (const { tenantId, destinationId, seq } of rows) {
    const [event] = await searchEvents(tx, {}, { after: seq - 1, limit: 1 });
    if (event?.seq === seq) events.push(event);
    else await tx.manager.delete(SiemRejectedEvent, { tenantId, destinationId, seq });
    if ((bytes += event?.detail?.length ?? 0) > PUSH_LIMITS.batchBytes) break;
  }
  return events;
}

/** Sets aside what was not taken, and forgets those of the `retried` that were taken. */
export async function recordOutcomes(
  { manager }: TenantTransaction,
  destination: Destination,
  outcomes: readonly Outcome[],
  retried: readonly SiemRejectedEvent[],
): Promise<void> {
  const earlier = new Map(retried.map((row) => [row.seq, row]));
  const taken = outcomes.flatMap(({ event: { seq }, verdict }) =>
    verdict.result === 'taken' && earlier.has(seq) ? seq : [],
  );
  if (taken.length > 0)
    await manager.delete(SiemRejectedEvent, { ...rowsOf(destination), seq: In(taken) });

  const refused = outcomes.flatMap(({ event: { seq }, verdict, stubTaken }) => {
    if (verdict.result === 'taken' || verdict.result === 'untried') return [];
    const before = earlier.get(seq);
    const attempts = (before?.attempts ?? 0) + 1;
    return {
      ...rowsOf(destination),
      seq,
      attempts,
      reason: verdict.message,
      stubDelivered: stubTaken || before?.stubDelivered === true,
      rejectedAt: before?.rejectedAt ?? new Date(),
      retryAt: () => `now() + interval '${retryMs(attempts)} milliseconds'`,
    };
  });
  if (refused.length > 0)
    await manager.upsert(SiemRejectedEvent, refused, ['tenantId', 'destinationId', 'seq']);
}

export const countRejected = (
  { manager }: TenantTransaction,
  destination: Destination,
): Promise<number> => manager.countBy(SiemRejectedEvent, rowsOf(destination));

export const hasRejected = (
  { manager }: TenantTransaction,
  destination: Destination,
): Promise<boolean> => manager.existsBy(SiemRejectedEvent, rowsOf(destination));

export async function retryRejected(
  { manager }: TenantTransaction,
  destination: Destination,
): Promise<void> {
  await manager.update(SiemRejectedEvent, rowsOf(destination), { retryAt: () => 'now()' });
}

/** Gives up on those up to that record, and says how many they were. */
export async function dismissRejected(
  { manager }: TenantTransaction,
  destination: Destination,
  upTo: number,
): Promise<number> {
  const where = { ...rowsOf(destination), seq: LessThanOrEqual(upTo) };
  return (await manager.delete(SiemRejectedEvent, where)).affected ?? 0;
}

/** A cursor that has moved back comes to these again. */
export async function forgetRejectedAfter(
  { manager }: TenantTransaction,
  destination: Destination,
  cursorSeq: number,
): Promise<void> {
  await manager.delete(SiemRejectedEvent, { ...rowsOf(destination), seq: MoreThan(cursorSeq) });
}
