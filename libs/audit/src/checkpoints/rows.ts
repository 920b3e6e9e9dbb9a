import { Between, Not, type EntityManager } from 'typeorm';
import { CheckpointRow, type TenantTransaction } from '#libs/database';
import type { Checkpoint } from '#libs/audit/evidence';

export function checkpointIn({
  tenantId,
  seq,
  hash,
  time,
  key,
  signature,
}: Omit<CheckpointRow, 'published'>): Checkpoint {
  // A tamperer can store a time that JavaScript has no date for.
  const when = new Date(Number(time)).toJSON() ?? '';
  return {
    version: 1,
    tenant: tenantId,
    seq: Number(seq),
    hash: hash.toString('hex'),
    time: when,
    key,
    signature,
  };
}

const identify = (checkpoints: readonly Checkpoint[]): unknown[] =>
  (['tenant', 'seq', 'time'] as const).map((name) => checkpoints.map((each) => each[name]));

/** They may be of several tenants, and are not yet published. */
export async function addCheckpoints(
  manager: EntityManager,
  checkpoints: readonly Checkpoint[],
): Promise<void> {
  if (checkpoints.length === 0) return;
  await manager.query('SELECT add_checkpoints($1, $2, $3, $4, $5, $6)', [
    ...identify(checkpoints),
    checkpoints.map(({ hash }) => Buffer.from(hash, 'hex')),
    checkpoints.map(({ key }) => key),
    checkpoints.map(({ signature }) => signature),
  ]);
}

export async function markPublished(
  manager: EntityManager,
  checkpoints: readonly Checkpoint[],
): Promise<void> {
  await manager.query('SELECT mark_published($1, $2, $3)', identify(checkpoints));
}

export async function checkpointsBetween(
  { manager, tenantId }: TenantTransaction,
  first: number,
  last: number,
): Promise<Checkpoint[]> {
  const rows = await manager.find(CheckpointRow, {
    where: { tenantId, seq: Between(first, last) },
    order: { seq: 'ASC', time: 'ASC' },
  });
  return rows.map(checkpointIn);
}

/** Whether any row lies outside these bounds, even where a JavaScript number cannot count. */
export const hasCheckpointOutside = (
  { manager, tenantId }: TenantTransaction,
  first: number,
  last: number,
): Promise<boolean> =>
  manager.existsBy(CheckpointRow, { tenantId, seq: Not(Between(first, last)) });

export async function lastCheckpoint({
  manager,
  tenantId,
}: TenantTransaction): Promise<Checkpoint | undefined> {
  const row = await manager.findOne(CheckpointRow, {
    where: { tenantId },
    order: { seq: 'DESC', time: 'DESC' },
  });
  return row ? checkpointIn(row) : undefined;
}
