import {
  LessThan,
  MoreThan,
  type EntityTarget,
  type FindOptionsOrder,
  type FindOptionsWhere,
} from 'typeorm';
import { z } from 'zod';
import type { TenantRow, TenantTransaction } from '#libs/database';

export interface Page<Item> {
  readonly items: Item[];
  readonly nextCursor: string | null;
}

export const NOT_A_CURSOR = 'must be the nextCursor of an earlier page';
const limit = z.coerce.number().int().min(1).max(1000).default(100);

export const byId = z.strictObject({ limit, cursor: z.uuid(NOT_A_CURSOR).optional() });
export const byNumber = z.strictObject({
  limit,
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, NOT_A_CURSOR)
    .transform(Number)
    .optional(),
});
export type ById = z.output<typeof byId>;
export type ByNumber = z.output<typeof byNumber>;

/** For lists in the order of names, which may hold any character but NUL. */
export const cursorAt = (name: string): string => Buffer.from(name).toString('base64url');
export const nameIn = (cursor = ''): string =>
  Buffer.from(cursor, 'base64url').toString().replaceAll('\0', '');

export const pageOf = (item: z.ZodType): z.ZodType =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

/** `rows` has one more than `limit` if there is another page. */
export function toPage<Row, Item>(
  rows: readonly Row[],
  { limit }: { limit: number },
  cursorOf: (row: Row) => string | number,
  view: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(view),
    nextCursor: last === undefined ? null : String(cursorOf(last)),
  };
}

export async function listRows<Row extends TenantRow, Item>(
  { manager, tenantId }: TenantTransaction,
  entity: EntityTarget<Row>,
  query: ById & { readonly newestFirst?: boolean },
  view: (row: Row) => Item,
): Promise<Page<Item>> {
  const beyond = query.newestFirst ? LessThan : MoreThan;
  const rows = await manager.find(entity, {
    where: { tenantId, ...(query.cursor && { id: beyond(query.cursor) }) } as FindOptionsWhere<Row>,
    order: { id: query.newestFirst ? 'DESC' : 'ASC' } as FindOptionsOrder<Row>,
    take: query.limit + 1,
  });
  return toPage(rows, query, ({ id }) => id, view);
}
