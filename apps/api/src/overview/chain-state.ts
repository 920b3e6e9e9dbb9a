import { Not } from 'typeorm';
import { lastCheckpoint, searchEvents } from '#libs/audit';
import { eventView } from '#libs/contracts/events';
import { Verification, type TenantTransaction } from '#libs/database';
import { verificationView } from '../audit/audit.schemas.js';
import type { Overview } from './overview.schemas.js';

export async function chainState(tx: TenantTransaction): Promise<Overview['chain']> {
  const [last] = (await searchEvents(tx, {}, { limit: 1, order: 'desc' })).map(eventView);
  const checkpoint = await lastCheckpoint(tx);
  // A run that is under way must not hide that the one before it found a break.
  const verification = await tx.manager.findOne(Verification, {
    where: { tenantId: tx.tenantId, status: Not('running' as const) },
    order: { runningMs: 'DESC', id: 'DESC' },
  });
  return {
    records: last?.seq ?? 0,
    lastEventAt: last?.time ? last.time : null,
    lastCheckpoint: checkpoint?.time ? { seq: checkpoint.seq, time: checkpoint.time } : null,
    lastVerification: verification && verificationView(verification),
  };
}
