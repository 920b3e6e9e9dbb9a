import { isDeepStrictEqual } from 'node:util';
import {
  lockTenant,
  LoginProvider,
  Member,
  Person,
  raiseVersion,
  ScimToken,
  type LoginSettings,
  type TenantTransaction,
} from '#libs/database';
import { addressOf, foldName, isLeftOut, personId } from '#libs/auth/identity';
import type { JsonObject } from '#libs/base/json';
import type { KeyedTransaction } from '#libs/keyring';
import type { Answer } from './company-provider.js';
import { LoginRefused } from './faults.js';
import { groupsOf, groupsOfUsers, withScimGroups } from './groups.js';
import { hasScimGroups, identityOf, mappedOf, requireGroups, rightsOf } from './identity.js';
import { syncMembers } from './membership.js';
import type { LoginTenant } from './login-tenant.js';
import { isOffboarded, userOf } from './scim-users.js';

const NOT_PROVISIONED = {
  scimUserId: null,
  scimGroups: [],
  withdrawnGroups: [],
  groupsChangedAt: null,
};

/** The names that SCIM may know someone by, besides their subject and address. */
function otherNamesIn(claims: JsonObject): Pick<Person, 'objectId' | 'userName'> {
  const { oid, upn, preferred_username: username } = claims;
  const address = addressOf(upn) ?? addressOf(username);
  return {
    objectId: typeof oid === 'string' && /^[\w-]{1,100}$/.test(oid) ? oid : null,
    userName: address === undefined ? null : foldName(address),
  };
}

/** A sign-in is newer than anything that SCIM took away, so the groups that it names count again. */
async function asUser(
  tx: TenantTransaction,
  person: Person,
  scimUserId: string | null,
  isSigningIn: boolean,
): Promise<Person> {
  const groups = scimUserId === null ? [] : (await groupsOfUsers(tx, [scimUserId])).get(scimUserId);
  const scim = withScimGroups(person, groups ?? []);
  const vouched = new Set(isSigningIn ? person.groups : []);
  scim.withdrawnGroups = scim.withdrawnGroups.filter((group) => !vouched.has(group));
  // What a first match adds is in their next token, so no proxy needs to reload for it.
  const isNews =
    !isDeepStrictEqual(scim.withdrawnGroups, person.withdrawnGroups) ||
    (person.scimUserId !== null && !isDeepStrictEqual(scim.scimGroups, person.scimGroups));
  if (isNews) await raiseVersion(tx);
  const groupsChangedAt = isNews ? new Date() : person.groupsChangedAt;
  return { ...person, ...scim, scimUserId, groupsChangedAt };
}

/** Why SCIM does not make up for the groups that the provider left out. */
async function scimAdvice(
  { manager, tenantId }: TenantTransaction,
  { scimUserId, scimGroups }: Person,
  settings: LoginSettings,
): Promise<string> {
  if (scimUserId)
    return mappedOf(scimGroups, settings).length > 0
      ? "SCIM's groups would do, but this member's provisioned user is in no group that gives a member role."
      : "SCIM's groups would do, but this account's provisioned user is in no mapped group.";
  return (await manager.existsBy(ScimToken, { tenantId }))
    ? "SCIM's groups would do, but no provisioned user matches this account."
    : 'Or they can provision the groups with SCIM.';
}

/** Brings what is known of a person up to date, or throws if they may not come in. */
export async function admit(
  tx: KeyedTransaction,
  tenant: LoginTenant,
  { claims }: Answer,
  isSigningIn = false,
): Promise<Person> {
  const { manager, tenantId } = tx;
  // In one order with the tenant's changes, so that no login slips past an offboarding or a new provider.
  await lockTenant(tx);
  const provider = await manager.findOneBy(LoginProvider, { tenantId });
  if (!provider || provider.issuer !== tenant.loginProvider?.issuer)
    throw new LoginRefused('login_not_set_up', 'The provider was changed. Sign in again.');

  const { issuer, settings } = provider;
  const identity = identityOf(claims, settings);
  const [id, seenAt] = [personId(tenantId, issuer, identity.subject), new Date()];
  const known = await manager.findOneBy(Person, { tenantId, id });
  const seen: Person = {
    ...(known ?? { tenantId, id, issuer, createdAt: seenAt, ...NOT_PROVISIONED }),
    ...identity,
    ...otherNamesIn(claims),
    seenAt,
  };
  const user = await userOf(tx, seen, isSigningIn);
  // The provider may have given a leaver's address to an active user.
  const barredBy = user?.active ? { byAdmin: true } : {};
  if (
    user?.active === false ||
    (await isOffboarded(tx, [seen.email, seen.userName], id, barredBy))
  ) {
    const { name, email, subject } = identity;
    const by = { id, name, email, issuer, subject };
    throw new LoginRefused('login_offboarded', 'This account has been offboarded.', undefined, by);
  }

  const person = await asUser(tx, seen, user?.id ?? null, isSigningIn);
  if (isLeftOut(claims, settings.groupsClaim)) {
    // SCIM may provision only some groups, and its silence on the one that made a member removes nobody.
    const wouldBeRemoved =
      !rightsOf(groupsOf(person), settings).memberRole &&
      (await manager.existsBy(Member, { tenantId, personId: id, managed: true }));
    if (wouldBeRemoved || !hasScimGroups(person))
      requireGroups(claims, settings, await scimAdvice(tx, person, settings));
  }
  await manager.upsert(Person, person, ['tenantId', 'id']);
  await syncMembers(tx, { people: [person] }, settings);
  return person;
}
