import { In, type FindOptionsWhere } from 'typeorm';
import { unlink, type Change, type Removed } from '#libs/upstreams/accounts';
import { Server, UpstreamAccount, type TenantTransaction } from '#libs/database';
import { asProtected } from '#libs/upstreams/servers';
import type { AccountView } from './accounts.schemas.js';

interface Filter {
  readonly server?: string;
  readonly caller?: string;
  readonly linkedBy?: string;
  readonly cursor?: string;
}

type Row = Omit<AccountView, 'createdAt'> & { createdAt: Date };

/** The accounts that people linked, oldest first. Tokens that Gatehouse fetched by itself are none. */
export async function linkedAccounts(
  { manager, tenantId }: TenantTransaction,
  { server, caller, linkedBy, cursor }: Filter,
  limit: number,
): Promise<AccountView[]> {
  const rows = await manager.query<Row[]>(
    `SELECT a.id, s.name AS server, a.created_at AS "createdAt",
       json_build_object('id', a.holder_id, 'name', coalesce(g.name, p.name),
         'kind', CASE WHEN g.id IS NULL THEN 'person' ELSE 'agent' END) AS caller,
       json_build_object('id', p.id, 'name', p.name, 'email', p.email) AS "linkedBy",
       CASE WHEN a.sealed_tokens IS NULL THEN 'expired' ELSE 'linked' END AS status
     FROM upstream_accounts a
     JOIN servers s ON s.tenant_id = a.tenant_id AND s.id = a.server_id
     JOIN people p ON p.tenant_id = a.tenant_id AND p.id = a.linked_by
     LEFT JOIN agents g ON g.tenant_id = a.tenant_id AND g.id = a.agent_id
     WHERE a.tenant_id = $1 AND ($2::text IS NULL OR s.name = $2)
       AND ($3::uuid IS NULL OR a.holder_id = $3) AND ($4::uuid IS NULL OR a.linked_by = $4)
       AND ($5::uuid IS NULL OR a.id > $5)
     ORDER BY a.id LIMIT $6`,
    [tenantId, server ?? null, caller ?? null, linkedBy ?? null, cursor ?? null, limit],
  );
  return rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
}

/** Removes the tokens that match any of `which`, at whichever server. */
export async function unlinkWhere(
  tx: Change,
  which: readonly FindOptionsWhere<UpstreamAccount>[],
  cause: string,
): Promise<Removed[]> {
  const { manager, tenantId, keyring } = tx;
  const rows = await manager.find(UpstreamAccount, {
    select: { serverId: true },
    where: which.map((where) => ({ ...where, tenantId })),
  });
  const id = In([...new Set(rows.map(({ serverId }) => serverId))]);
  const removed: Removed[] = [];
  for (const row of await manager.findBy(Server, { tenantId, id })) {
    const server = asProtected(keyring, row);
    if (server) removed.push(...(await unlink(tx, server, which, cause)));
  }
  return removed;
}
