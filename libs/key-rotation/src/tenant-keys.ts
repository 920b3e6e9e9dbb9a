import type { Recorder } from '#libs/audit';
import type { MasterKey } from '#libs/platform/config';
import { runningMs, TenantKey, type KeyPurpose, type TenantTransaction } from '#libs/database';
import { addKey, PURPOSES } from '#libs/keyring';
import { parseDuration } from '#libs/base/units';

/** A transaction that has raised its tenant's version, and so is the only one to change its keys. */
export interface KeyChange extends TenantTransaction {
  readonly record: Recorder;
}

/** A request that began before a rotation lacks the new key, so stored values wait this long for it to end. */
export const SETTLE_MS = 60_000;

export const activeKey = (
  { manager, tenantId }: TenantTransaction,
  purpose: KeyPurpose,
): Promise<TenantKey | null> =>
  manager.findOneBy(TenantKey, { tenantId, purpose, state: 'active' });

export async function updateKey(
  { manager, tenantId }: TenantTransaction,
  { id }: TenantKey,
  changes: Partial<TenantKey>,
): Promise<void> {
  await manager.update(TenantKey, { tenantId, id }, changes);
}

/** When a replaced key is retired, if workers run and the clock is right. */
export const overlapEndOf = ({ purpose, replacedAt }: TenantKey): Date | null =>
  replacedAt && new Date(replacedAt.getTime() + PURPOSES[purpose].overlapMs);

/** In running time, so that no wall clock can cut it short. */
export const overlapLeftMs = async (tx: TenantTransaction, key: TenantKey): Promise<number> =>
  key.replacedRunningMs + PURPOSES[key.purpose].overlapMs - (await runningMs(tx));

/** The period counts from when the key was made. */
export function scheduleOf(
  { createdAt }: TenantKey,
  rotateEvery: string | null,
): Pick<TenantKey, 'rotateEvery' | 'dueAt'> {
  const everyMs = parseDuration(rotateEvery ?? '');
  return { rotateEvery, dueAt: everyMs ? new Date(createdAt.getTime() + everyMs) : null };
}

/** Makes a new active key, which takes over the schedule, and returns its id. */
export async function rotateKey(
  tx: KeyChange,
  masterKey: MasterKey,
  purpose: KeyPurpose,
  trigger: 'request' | 'schedule',
): Promise<string> {
  const { overlapMs, sealsColumns } = PURPOSES[purpose];
  const old = await activeKey(tx, purpose);
  if (old) {
    const replacedAt = new Date();
    const dueAt = new Date(replacedAt.getTime() + (sealsColumns ? SETTLE_MS : overlapMs));
    await updateKey(tx, old, {
      state: 'retiring',
      rotateEvery: null,
      replacedAt,
      replacedRunningMs: await runningMs(tx),
      dueAt,
    });
  }
  const key = await addKey(tx, masterKey, purpose);
  if (old?.rotateEvery) await updateKey(tx, key, scheduleOf(key, old.rotateEvery));
  await tx.record('key.rotated', { purpose, keyId: key.id, replaces: old?.id ?? null, trigger });
  if (old && overlapMs === 0) await retireKey(tx, old, 'replaced');
  return key.id;
}

export async function retireKey(
  tx: KeyChange,
  key: TenantKey,
  cause: 'replaced' | 'overlap_ended' | 'request',
): Promise<void> {
  const { purpose, id: keyId } = key;
  const erased = !PURPOSES[purpose].keptForever;
  await updateKey(tx, key, {
    state: 'retired',
    retiredAt: new Date(),
    dueAt: null,
    ...(erased && { wrapped: null }),
  });
  await tx.record('key.retired', { purpose, keyId, cause, erased });
}
