import type { MasterKey } from '#libs/platform/config';
import type { Database, TenantKey, TenantTransaction } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { SEALED_COLUMNS, type SealedColumn } from './sealed-columns.js';

export interface RotationContext {
  readonly database: Database;
  readonly masterKey: MasterKey;
  readonly stopping: AbortSignal;
}

const BATCH = 200;

/** A sealed value starts with the id of its key. */
const rowsUnderKey = ({ table, column }: SealedColumn): string =>
  `FROM ${table} WHERE tenant_id = $1 AND substring(${column} FOR 16) = uuid_send($2)`;

/** The columns in which something is still encrypted with this key. */
export async function columnsNeeding(
  { manager }: TenantTransaction,
  { tenantId, id }: TenantKey,
): Promise<string[]> {
  const found = await manager.query<{ name: string }[]>(
    SEALED_COLUMNS.map(
      (place) => `(SELECT '${place.table}.${place.column}' AS name ${rowsUnderKey(place)} LIMIT 1)`,
    ).join(' UNION ALL '),
    [tenantId, id],
  );
  return found.map(({ name }) => name);
}

/** Moves what `key` encrypts to the active data key, but for rows that are in use or damaged. */
export async function reseal(
  { database, masterKey, stopping }: RotationContext,
  key: TenantKey,
): Promise<void> {
  for (const place of SEALED_COLUMNS) {
    const damaged: string[] = [];
    for (let taken = BATCH; taken === BATCH;) {
      stopping.throwIfAborted();
      taken = await database.forTenant(key.tenantId, async (tx) =>
        resealBatch(tx, await Keyring.load(tx, masterKey), key, place, damaged),
      );
    }
  }
}

/** Rows are locked as they are read, so no write is undone, and it never waits, so it cannot deadlock. */
async function resealBatch(
  { manager, tenantId }: TenantTransaction,
  keyring: Keyring,
  key: TenantKey,
  place: SealedColumn,
  damaged: string[],
): Promise<number> {
  const { table, column, context } = place;
  const rows = await manager.query<{ row: string; sealed: Buffer; context: string }[]>(
    `SELECT ctid::text AS row, ${column} AS sealed, ${context} AS context ${rowsUnderKey(place)}
       AND ctid <> ALL ($3::tid[]) LIMIT ${BATCH} FOR NO KEY UPDATE SKIP LOCKED`,
    [tenantId, key.id, damaged],
  );
  const moved = new Map<string, Buffer>();
  for (const { row, sealed, context } of rows) {
    try {
      moved.set(row, keyring.encrypt(keyring.decrypt(sealed, context), context));
    } catch {
      // It keeps the key from retiring, and is reported then.
      damaged.push(row);
    }
  }
  if (moved.size > 0)
    await manager.query(
      `UPDATE ${table} t SET ${column} = moved.sealed
       FROM unnest($2::tid[], $3::bytea[]) moved (row, sealed)
       WHERE t.tenant_id = $1 AND t.ctid = moved.row`,
      [tenantId, [...moved.keys()], [...moved.values()]],
    );
  return rows.length;
}
