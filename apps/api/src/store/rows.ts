import type { EntityTarget, FindOptionsWhere } from 'typeorm';
import { v7 as uuid, validate as isUuid } from 'uuid';
import type { TenantRow, TenantTransaction } from '#libs/database';
import { found } from '../http/problem.js';

export const newRow = ({ tenantId }: Pick<TenantTransaction, 'tenantId'>): TenantRow => ({
  tenantId,
  id: uuid(),
  createdAt: new Date(),
});

export const keyOf = ({ tenantId, id }: TenantRow): Pick<TenantRow, 'tenantId' | 'id'> => ({
  tenantId,
  id,
});

export const idsOf = (rows: readonly { id: string }[]): string[] => rows.map(({ id }) => id);

/** Another tenant's row, and an id that is no id, both look like a missing row. */
export async function rowById<Row extends TenantRow>(
  { manager, tenantId }: TenantTransaction,
  entity: EntityTarget<Row>,
  id: string,
  what: string,
): Promise<Row> {
  return found(
    isUuid(id) ? await manager.findOneBy(entity, { tenantId, id } as FindOptionsWhere<Row>) : null,
    what,
  );
}
