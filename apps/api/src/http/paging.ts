import { Query } from '@nestjs/common';
import {
  And,
  FindOperator,
  LessThan,
  MoreThan,
  type EntityTarget,
  type FindOptionsOrder,
  type FindOptionsWhere,
} from 'typeorm';
import { z } from 'zod';
import type { TenantTransaction } from '#libs/database';

export interface Page<Item> {
  readonly items: Item[];
  readonly nextCursor: string | null;
}

export const NOT_A_CURSOR = 'must be the nextCursor of an earlier page';
const limit = z.coerce.number().int().min(1).max(1000).default(100);

export const ById = z.strictObject({ limit, cursor: z.uuid(NOT_A_CURSOR).optional() });
export type ById = z.infer<typeof ById>;

export const ByNumber = z.strictObject({
  limit,
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, NOT_A_CURSOR)
    .transform(Number)
    .optional(),
});
export type ByNumber = z.infer<typeof ByNumber>;

export const PageQuery = (): ParameterDecorator => Query({ schema: ById });

/** For lists in the order of names, which may hold any character but NUL. */
export const cursorAt = (name: string): string => Buffer.from(name).toString('base64url');
export const nameIn = (cursor = ''): string =>
  Buffer.from(cursor, 'base64url').toString().replaceAll('\0', '');

export const pageOf = (item: z.ZodType): z.ZodType =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

/** `rows` has one more than `limit` if there is another page. */
export function toPage<Row>(
  rows: readonly Row[],
  { limit }: { limit: number },
  cursorOf: (row: Row) => unknown,
): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), nextCursor: last ? String(cursorOf(last)) : null };
}

interface Listing<Row> {
  /** The column of the order and of the cursor. By default, `id`. */
  readonly by?: keyof Row;
  readonly newestFirst?: boolean;
  readonly where?: FindOptionsWhere<Row>;
}

export const NEWEST_FIRST = { newestFirst: true };

export async function listRows<Row extends { tenantId: string }, Item>(
  { manager, tenantId }: TenantTransaction,
  entity: EntityTarget<Row>,
  { limit, cursor }: ById | ByNumber,
  view: (row: Row) => Item | Promise<Item>,
  { by = 'id' as keyof Row, newestFirst, where }: Listing<NoInfer<Row>> = {},
): Promise<Page<Item>> {
  const [wanted, after] = [where?.[by], (newestFirst ? LessThan : MoreThan)<unknown>(cursor)];
  const beyond = cursor !== undefined && {
    [by]: wanted instanceof FindOperator ? And<unknown>(wanted, after) : after,
  };
  const rows = await manager.find(entity, {
    where: { ...where, ...beyond, tenantId } as FindOptionsWhere<Row>,
    order: { [by]: newestFirst ? 'DESC' : 'ASC' } as FindOptionsOrder<Row>,
    take: limit + 1,
  });
  const page = toPage(rows, { limit }, (row) => row[by]);
  const items: Item[] = [];
  for (const row of page.items) items.push(await view(row));
  return { ...page, items };
}
