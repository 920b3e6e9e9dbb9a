import type { JsonObject } from '#libs/base/json';
import { LOGIN_LIMITS, mappedOf, type Confirmed, type LoginTenant } from '#libs/auth/logins';

const OF_THE_PROTOCOL = new Set([
  'aud',
  'azp',
  'exp',
  'iat',
  'nbf',
  'jti',
  'nonce',
  'at_hash',
  'c_hash',
  's_hash',
  'sid',
]);

const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** What the proxy learns of a person from their token. It must fit in a header. */
export function claimsOfPerson(
  { loginProvider }: LoginTenant,
  { id, personId, identity, answer }: Confirmed,
): JsonObject {
  const { name, email, emailVerified, groups } = identity;
  const fits = sizeOf(groups) <= LOGIN_LIMITS.claimsInTokenBytes / 2;
  let room: number = LOGIN_LIMITS.claimsInTokenBytes;
  const claims = Object.entries(answer.claims)
    .filter(([claim, value]) => value !== undefined && !OF_THE_PROTOCOL.has(claim))
    .sort((a, b) => sizeOf(a) - sizeOf(b))
    .filter((entry) => (room -= sizeOf(entry)) >= 0);
  return {
    sub: personId,
    loginId: id,
    name,
    email: emailVerified ? email : '',
    groups: fits || !loginProvider ? groups : mappedOf(groups, loginProvider.settings),
    claims: Object.fromEntries(claims),
  };
}
