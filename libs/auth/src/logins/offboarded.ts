import { Any } from 'typeorm';
import type { JsonObject } from '#libs/base/json';
import { Offboarded, TokenCutoff, type TenantTransaction } from '#libs/database';

/** By address or id: tokens that were issued up to this time, in milliseconds, are refused. */
export type TokenCutoffs = ReadonlyMap<string, number>;

/** Names are in lower case, so none of them passes for an id. */
const idAsName = (id: string): string => `ID ${id}`;

const namesOf = ({ email, personIds, externalId }: Offboarded): string[] => [
  email,
  ...personIds,
  ...(externalId === null ? [] : [idAsName(externalId)]),
];

const isText = (value: unknown): value is string => typeof value === 'string';

/** Verified or not. `sub` need not be the user's id, which Entra ID has in `oid` and Okta in `uid`. */
const namesIn = ({ email, preferred_username: name, upn, sub, oid, uid }: JsonObject): string[] => [
  ...[email, name, upn, sub].filter(isText).map((text) => text.toLowerCase()),
  ...[sub, oid, uid].filter(isText).map(idAsName),
];

/** Whether the token's person is offboarded, or has been since it was issued. */
export const isCutOff = (
  cutoffs: TokenCutoffs,
  personId: string,
  claims: JsonObject & { readonly iat: number },
): boolean =>
  cutoffs.size > 0 &&
  [personId, ...namesIn(claims)].some(
    (name) => claims.iat * 1000 <= (cutoffs.get(name) ?? -Infinity),
  );

export async function tokenCutoffs({
  manager,
  tenantId,
}: TenantTransaction): Promise<TokenCutoffs> {
  const reinstated = await manager.findBy(TokenCutoff, { tenantId });
  const cutoffs = new Map(reinstated.map(({ name, issuedUntil }) => [name, issuedUntil.getTime()]));
  for (const name of (await manager.findBy(Offboarded, { tenantId })).flatMap(namesOf))
    cutoffs.set(name, Infinity);
  return cutoffs;
}

/** Lets them in again, but not with a token from before they were offboarded. */
export async function liftOffboarding(
  { manager, tenantId }: TenantTransaction,
  rows: readonly Offboarded[],
): Promise<void> {
  for (const row of rows)
    await manager.query(
      `INSERT INTO token_cutoffs AS c SELECT $1, unnest($2::text[]), $3
       ON CONFLICT (tenant_id, name) DO UPDATE SET issued_until = greatest(c.issued_until, $3)`,
      [tenantId, [...new Set(namesOf(row))], row.createdAt],
    );
  await manager.delete(Offboarded, { tenantId, email: Any(rows.map(({ email }) => email)) });
}
