import { In } from 'typeorm';
import { Issuer, Member, type TenantTransaction } from '#libs/database';

/**
 * The issuers whose tokens count in the API. Whoever chose one's keys may be able to sign as any
 * member, so it counts only while that member is an owner.
 */
export async function apiIssuers({ manager, tenantId }: TenantTransaction): Promise<Issuer[]> {
  const owners = await manager.findBy(Member, { tenantId, role: 'owner' });
  return manager.findBy(Issuer, { tenantId, markedBy: In(owners.map(({ id }) => id)) });
}
