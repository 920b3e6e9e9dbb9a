import type { LoginSettings, MemberRole, Person } from '#libs/database';
import { addressOf, claimAt, isLeftOut, nameOf } from '#libs/auth/identity';
import { clip, type JsonObject } from '#libs/base/json';
import { LoginRefused } from './faults.js';
import type { ScimGroups } from './groups.js';
import { LOGIN_LIMITS } from './limits.js';

export type Identity = Readonly<
  Pick<Person, 'subject' | 'name' | 'email' | 'emailVerified' | 'groups'>
>;

export interface Rights {
  readonly memberRole: MemberRole | undefined;
  readonly approverGroups: string[];
  readonly roles: string[];
}

/** A member has one role, so of several the first of these counts. */
const PRECEDENCE = ['admin', 'deployer', 'approver', 'auditor'] as const;

const isStorable = (value: unknown): value is string =>
  typeof value === 'string' && value.length <= 1024 && !/[\0\p{Cs}]/u.test(value);
const isTrue = (value: unknown): boolean => value === true || value === 'true';

/** Who the provider's claims say that someone is. Throws if the settings keep them out. */
export function identityOf(claims: JsonObject, settings: LoginSettings): Identity {
  const { sub: subject, email_verified: verified, xms_edov: domainVerified } = claims;
  if (!isStorable(subject))
    throw new LoginRefused('login_answer_invalid', 'The provider named no usable subject.');
  if (Object.hasOwn(settings.requiredClaims, settings.groupsClaim)) requireGroups(claims, settings);
  for (const [claim, expected] of Object.entries(settings.requiredClaims)) {
    const values = [claimAt(claims, claim) ?? []].flat().map(String);
    if (!values.includes(expected)) {
      const mismatch = { claim, expected: [expected], received: clip(values.join(', '), 500) };
      throw new LoginRefused(
        'login_claim_mismatch',
        'This account is not one that may sign in here.',
        mismatch,
      );
    }
  }
  const email = addressOf(claims.email) ?? null;
  // Entra ID has a claim of its own for it.
  const vouched = verified ?? domainVerified;
  const groups = [claimAt(claims, settings.groupsClaim)].flat().filter(isStorable);
  return {
    subject,
    name: nameOf(claims, email ?? '').replace(/[\0\p{Cs}]/gu, ''),
    email,
    emailVerified:
      email !== null && (vouched === undefined ? settings.trustEmail : isTrue(vouched)),
    groups: withinLimit([...new Set(groups)], settings),
  };
}

/** Groups that are not known can neither give a right nor take one away. */
export function requireGroups(claims: JsonObject, settings: LoginSettings, ofScim = ''): void {
  const { groups, groupsClaim, requiredClaims } = settings;
  const areUsed = Object.keys(groups).length > 0 || Object.hasOwn(requiredClaims, groupsClaim);
  if (!areUsed || !isLeftOut(claims, groupsClaim)) return;
  throw new LoginRefused(
    'login_groups_left_out',
    `The provider left out this account's groups, as Entra ID does when there are more than 200. An owner can have it send only the groups that are assigned to the application. ${ofScim}`.trim(),
    { claim: groupsClaim, expected: ['a list'], received: `none for ${clip(String(claims.sub))}` },
  );
}

/** Where the claims leave the groups out, SCIM must have said something of them. */
export const hasScimGroups = ({ scimGroups, withdrawnGroups }: ScimGroups): boolean =>
  scimGroups.length + withdrawnGroups.length > 0;

/** Past the limit, the groups that give nothing are the ones to go. */
function withinLimit(groups: string[], settings: LoginSettings): string[] {
  return groups.length > LOGIN_LIMITS.groupsPerPerson ? mappedOf(groups, settings) : groups;
}

export const mappedOf = (groups: readonly string[], settings: LoginSettings): string[] =>
  groups.filter((group) => Object.hasOwn(settings.groups, group));

export function rightsOf(groups: readonly string[], settings: LoginSettings): Rights {
  const given = mappedOf(groups, settings).map((group) => settings.groups[group] ?? {});
  return {
    memberRole: PRECEDENCE.find((role) => given.some(({ memberRole }) => memberRole === role)),
    approverGroups: [...new Set(given.flatMap(({ approverGroups = [] }) => approverGroups))],
    roles: [...new Set([...settings.defaultRoles, ...given.flatMap(({ roles = [] }) => roles)])],
  };
}
