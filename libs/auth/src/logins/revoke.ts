import { In, LessThan, type FindOptionsWhere } from 'typeorm';
import { recordEvent } from '#libs/audit';
import {
  confirmedTime,
  Login,
  OauthRecord,
  raiseVersion,
  Revocation,
  type Database,
  type TenantTransaction,
} from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import { LOGIN_LIMITS } from './limits.js';

/** Access tokens that name one of these ids stop working at every proxy. False if they all had already. */
export async function revokeTokens(
  tx: TenantTransaction,
  ids: readonly string[],
): Promise<boolean> {
  const { manager, tenantId } = tx;
  if ((await manager.countBy(Revocation, { tenantId, id: In(ids) })) === ids.length) return false;
  await raiseVersion(tx);
  // Twice a token's life, since clocks differ and one may be in the making.
  await manager.query(
    'INSERT INTO revocations SELECT $1, unnest($2::text[]), $3 ON CONFLICT DO NOTHING',
    [tenantId, ids, new Date(Date.now() + 2 * LOGIN_LIMITS.longestRecheckMs)],
  );
  return true;
}

/** With them go their browser sessions, and the grants and tokens of their clients. */
export async function endLogins(
  tx: KeyedTransaction,
  which: FindOptionsWhere<Login>,
  cause: string,
): Promise<{ logins: string[]; grants: number }> {
  const { manager, tenantId } = tx;
  const ended = await manager.find(Login, {
    select: { id: true, personId: true },
    where: { ...which, tenantId },
  });
  const logins = ended.map(({ id }) => id);
  if (logins.length === 0) return { logins, grants: 0 };
  await revokeTokens(tx, logins);
  const grants = await manager.countBy(OauthRecord, {
    tenantId,
    model: 'Grant',
    loginId: In(logins),
  });
  await manager.delete(Login, { tenantId, id: In(logins) });
  for (const { id, personId } of ended)
    await recordEvent(tx, tx.keyring, {
      type: 'login.ended',
      actor: personId,
      outcome: 'success',
      detail: { loginId: id, cause },
    });
  return { logins, grants };
}

/** What has expired is refused at once. It is deleted only when a wrong clock cannot be the cause. */
export async function forgetExpired(database: Database): Promise<void> {
  const now = await confirmedTime(database);
  const tenants = await database.acrossTenants<{ id: string }>(
    'SELECT tenants_with_expired_logins($1) AS id',
    [now],
  );
  for (const { id: tenantId } of tenants)
    await database.forTenant(tenantId, async ({ manager }) => {
      for (const entity of [Login, OauthRecord, Revocation])
        await manager.delete(entity, { tenantId, expiresAt: LessThan(now) });
    });
}
