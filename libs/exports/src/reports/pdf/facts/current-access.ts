import {
  Issuer,
  LoginProvider,
  MEMBER_ROLES,
  Person,
  SuspendedPerson,
  type TenantTransaction,
} from '#libs/database';

export interface Listed<Row> {
  readonly rows: readonly Row[];
  readonly total: number;
}

export interface KeyHolder {
  readonly id: string;
  readonly name: string;
  readonly roles: string[];
  /** Neither revoked nor expired. */
  readonly keys: number;
  readonly lastUsedAt: Date | null;
}

/** Who has access now. It comes from ordinary tables, which the chain does not vouch for. */
export interface CurrentAccess {
  readonly members: Listed<KeyHolder & { readonly groups: string[] }>;
  readonly agents: Listed<
    KeyHolder & { readonly owner: string | null; readonly suspended: boolean }
  >;
  readonly issuers: Listed<Pick<Issuer, 'issuer' | 'audience' | 'replay' | 'markedBy'>>;
  readonly login: string | undefined;
  readonly people: number;
  readonly suspendedPeople: number;
}

const LISTED = 100;

/** `holder` is the alias of the outer table. */
const keysOf = (holder: 'member' | 'agent'): string => `
  CROSS JOIN LATERAL (
    SELECT count(*) FILTER (
             WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now()))::int AS keys,
           max(last_used_at) AS "lastUsedAt"
    FROM api_keys WHERE tenant_id = $1 AND ${holder}_id = ${holder}.id) held`;

const MEMBERS = `
  SELECT id, email AS name, ARRAY[role] AS roles, groups || login_groups AS groups, total, held.*
  FROM (SELECT *, count(*) OVER ()::int AS total, array_position($2::text[], role) AS power
        FROM members WHERE tenant_id = $1 ORDER BY power, email LIMIT ${LISTED}) member
  ${keysOf('member')}
  ORDER BY power, email`;

const AGENTS = `
  SELECT agent.id, name, roles, suspended, owner.email AS owner, total, held.*
  FROM (SELECT *, count(*) OVER ()::int AS total, suspended_at IS NOT NULL AS suspended
        FROM agents WHERE tenant_id = $1 ORDER BY suspended, name, id LIMIT ${LISTED}) agent
  LEFT JOIN members owner ON owner.tenant_id = $1 AND owner.id = agent.owner_id
  ${keysOf('agent')}
  ORDER BY suspended, name, agent.id`;

export async function readCurrentAccess({
  manager,
  tenantId,
}: TenantTransaction): Promise<CurrentAccess> {
  async function list<Row>(query: string, ...values: unknown[]): Promise<Listed<Row>> {
    const rows = await manager.query<(Row & { total: number })[]>(query, [tenantId, ...values]);
    return { rows, total: rows[0]?.total ?? 0 };
  }
  const [issuers, total] = await manager.findAndCount(Issuer, {
    select: {
      tenantId: true,
      id: true,
      issuer: true,
      audience: true,
      replay: true,
      markedBy: true,
    },
    where: { tenantId },
    order: { id: 'ASC' },
    take: LISTED,
  });
  return {
    members: await list(MEMBERS, MEMBER_ROLES),
    agents: await list(AGENTS),
    issuers: { rows: issuers, total },
    login: (await manager.findOneBy(LoginProvider, { tenantId }))?.issuer,
    people: await manager.countBy(Person, { tenantId }),
    suspendedPeople: await manager.countBy(SuspendedPerson, { tenantId }),
  };
}
