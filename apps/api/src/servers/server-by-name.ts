import { Server, type TenantTransaction } from '#libs/database';
import { found } from '../http/problem.js';

export async function serverByName(
  { manager, tenantId }: TenantTransaction,
  name: string,
): Promise<Server> {
  return found(await manager.findOneBy(Server, { tenantId, name }), 'server');
}
