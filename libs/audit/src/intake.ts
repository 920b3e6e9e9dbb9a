import { v7 as uuid } from 'uuid';
import { LessThanOrEqual } from 'typeorm';
import type { AuditEvent, ChangeType, DetailOf, Signature } from '#libs/contracts/events';
import { IntakeRow, type TenantTransaction } from '#libs/database';
import type { KeyMaterial, Keyring } from '#libs/keyring';
import { macOf } from './record.js';

export type SealedEvent = Omit<IntakeRow, 'position'>;

export type TimedEvent = AuditEvent & { readonly id: string; readonly time: string };

function macOfIntake(key: KeyMaterial, tenantId: string, id: string, body: Buffer): Buffer {
  return macOf(key, `intake/${tenantId}/${id}/`, body);
}

/** The MAC keeps anyone with only the database from slipping an event in before it is chained. */
export function sealEvent(keyring: Keyring, event: AuditEvent): SealedEvent {
  const { tenantId } = keyring;
  const key = keyring.active('audit');
  const id = uuid();
  const { type, actor, outcome, detail } = event;
  const time = new Date().toISOString();
  const body = Buffer.from(JSON.stringify({ version: 1, time, type, actor, outcome, detail }));
  return { tenantId, id, keyId: key.id, body, mac: macOfIntake(key, tenantId, id, body) };
}

export function openEvent(
  keyring: Keyring,
  { id, keyId, body, mac }: SealedEvent,
): TimedEvent | undefined {
  const key = keyring.find('audit', keyId);
  if (!key || !macOfIntake(key, keyring.tenantId, id, body).equals(mac)) return undefined;
  const { time, type, actor, outcome, detail } = JSON.parse(body.toString()) as TimedEvent;
  return { id, time, type, actor, outcome, detail } as TimedEvent;
}

/** Records events in the transaction of the change that they tell of. */
export async function recordEvent(
  tx: TenantTransaction,
  keyring: Keyring,
  ...events: AuditEvent[]
): Promise<void> {
  await tx.manager.insert(
    IntakeRow,
    events.map((event) => sealEvent(keyring, event)),
  );
}

/** Records a change that succeeded, or several of one type. */
export type Recorder = <Type extends ChangeType>(
  type: Type,
  ...details: Omit<DetailOf<Type>, 'by'>[]
) => Promise<void>;

/** Its events name `actor` in the chain, and have `by` in their detail. */
export const recorderOf =
  (tx: TenantTransaction, keyring: Keyring, actor: string | null, by?: Signature): Recorder =>
  (type, ...details) =>
    recordEvent(
      tx,
      keyring,
      // The compiler cannot follow that the type and the detail still belong together.
      ...details.map(
        (detail) => ({ type, actor, outcome: 'success', detail: { ...detail, by } }) as AuditEvent,
      ),
    );

export async function lastIntakePosition({
  manager,
  tenantId,
}: TenantTransaction): Promise<number | undefined> {
  const last = await manager.findOne(IntakeRow, {
    select: { position: true },
    where: { tenantId },
    order: { position: 'DESC' },
  });
  return last ? Number(last.position) : undefined;
}

export async function isChainedUpTo(
  { manager, tenantId }: TenantTransaction,
  position: number,
): Promise<boolean> {
  return !(await manager.existsBy(IntakeRow, { tenantId, position: LessThanOrEqual(position) }));
}

/** Whether at least `count` rows wait behind this position. */
export async function hasIntakeAfter(
  { manager, tenantId }: TenantTransaction,
  position: number,
  count: number,
): Promise<boolean> {
  const rows = await manager.query<unknown[]>(
    'SELECT FROM audit_intake WHERE tenant_id = $1 AND position > $2 ORDER BY position LIMIT $3',
    [tenantId, position, count],
  );
  return rows.length === count;
}
