import { v5 as nameBasedUuid, validate as isUuid, version } from 'uuid';
import type { Issuer } from '#libs/database';
import { clip, isObject, type JsonObject } from '#libs/base/json';
import type { Caller } from './caller.js';
import type { Claims } from './claims.js';

type RoleSource = Pick<Issuer, 'rolesClaim' | 'roleMap'>;

/** From the issuer's name and not its row, so that listing it anew lifts no suspension. */
export function personId(tenantId: string, issuer: string, subject: string): string {
  return nameBasedUuid(JSON.stringify([issuer, subject]), tenantId);
}

/** Agents and members have ids of version 7. */
export const isPersonId = (id: string): boolean => isUuid(id) && version(id) === 5;

/** The literal name comes first, at every level: names of claims and of clients may hold dots. */
export function claimAt(value: unknown, path: string): unknown {
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  for (let dot = path.indexOf('.'); dot !== -1; dot = path.indexOf('.', dot + 1)) {
    const name = path.slice(0, dot);
    const found = Object.hasOwn(value, name)
      ? claimAt(value[name], path.slice(dot + 1))
      : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/**
 * The provider has a value for the claim, and points elsewhere for it (OpenID Connect Core 5.6.2).
 * Entra ID does so past 200 groups. That must never be read as having none.
 */
export function isLeftOut(claims: JsonObject, path: string): boolean {
  const isPointedTo =
    claimAt(claims._claim_names, path) !== undefined ||
    (path === 'groups' && String(claims.hasgroups) === 'true');
  return isPointedTo && claimAt(claims, path) === undefined;
}

/** With a map, a value that it leaves out gives nothing: a provider's "admin" is not ours. */
function rolesOf(claims: Claims, { rolesClaim, roleMap }: RoleSource): string[] {
  const values = [claimAt(claims, rolesClaim)].flat().filter((value) => typeof value === 'string');
  const roles = roleMap
    ? values.flatMap((value) => (Object.hasOwn(roleMap, value) ? (roleMap[value] ?? []) : []))
    : values;
  return [...new Set(roles)];
}

/** Only ASCII is folded: `toLowerCase` would turn a Kelvin sign into somebody else's k. */
export function addressOf(claim: unknown): string | undefined {
  if (
    typeof claim !== 'string' ||
    claim.length > 254 ||
    !claim.includes('@') ||
    /\p{C}/u.test(claim)
  )
    return undefined;
  return claim.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

/** Lower case, but for a letter that would become another's, as the Kelvin sign would. */
export const foldName = (name: string): string =>
  name.replace(/\p{Lu}/gu, (letter) => {
    const lower = letter.toLowerCase();
    return lower.toUpperCase() === letter ? lower : letter;
  });

/** Every address that a token names, verified or not. They serve to bar someone, never to admit. */
export const addressesIn = ({
  email,
  preferred_username: username,
  upn,
  sub,
}: JsonObject): string[] =>
  [email, username, upn, sub]
    .filter((value): value is string => typeof value === 'string' && value.includes('@'))
    .map((address) => address.toLowerCase());

export function nameOf(
  { name, preferred_username: username, sub }: JsonObject,
  email: string,
): string {
  return clip(
    String([name, username, email, sub].find((value) => typeof value === 'string' && value !== '')),
  );
}

export function personAsCaller(
  id: string,
  claims: Claims,
  source: RoleSource,
  suspended: boolean,
): Caller {
  // Many providers say nothing about verification, so only a denial hides the address.
  const unverified = claims.email_verified === false || claims.email_verified === 'false';
  const email = typeof claims.email === 'string' && !unverified ? clip(claims.email, 254) : '';
  const roles = rolesOf(claims, source);
  return { id, name: nameOf(claims, email), email, roles, claims, suspended };
}
