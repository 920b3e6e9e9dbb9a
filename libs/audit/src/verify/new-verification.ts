import { v7 as uuid } from 'uuid';
import type { Verification } from '#libs/database';

export const triggerOf = ({
  day,
  requestedBy,
}: Verification): 'daily' | 'request' | 'checkpoint' =>
  day ? 'daily' : requestedBy ? 'request' : 'checkpoint';

export function newVerification(
  tenantId: string,
  cause: { day?: string; requestedBy?: string },
): Verification {
  return {
    tenantId,
    id: uuid(),
    day: null,
    requestedBy: null,
    status: 'running',
    records: null,
    firstBadSeq: null,
    reason: null,
    createdAt: new Date(),
    finishedAt: null,
    ...cause,
  };
}
