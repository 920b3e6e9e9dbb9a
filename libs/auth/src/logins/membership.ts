import { Any } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { recordEvent, recorderOf, type Recorder } from '#libs/audit';
import { Member, type LoginSettings, type Person, type TenantTransaction } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import { countOf, limitPassedBy } from '#libs/database/quotas';
import { groupsOf } from './groups.js';
import { rightsOf } from './identity.js';
import { batchesOf, MemberRoster } from './member-roster.js';
import { addressesForMembers } from './scim-users.js';

export type Recording = KeyedTransaction & { readonly record: Recorder };

/** A person, or a provisioned user who has not signed in. */
interface Holder extends Pick<Member, 'personId' | 'scimUserId'> {
  readonly groups: readonly string[];
  /** For a new member. */
  readonly email: string | undefined;
}

interface Change {
  readonly kind: 'created' | 'updated' | 'removed';
  readonly member: Member;
}

/** Their keys go with them, and their agents stay. */
export async function removeMembers(
  { manager, tenantId }: TenantTransaction,
  ids: readonly string[],
): Promise<void> {
  if (ids.length === 0) return;
  await manager.query(
    `UPDATE agents a SET owner_id = NULL,
       former_owner = (SELECT email FROM members WHERE tenant_id = $1 AND id = a.owner_id)
     WHERE tenant_id = $1 AND owner_id = ANY($2)`,
    [tenantId, ids],
  );
  await manager.delete(Member, { tenantId, id: Any(ids) });
}

export const removeMember = (tx: TenantTransaction, id: string): Promise<void> =>
  removeMembers(tx, [id]);

/** A member who was added by hand keeps their role; one that a group made lasts as long as the group does. */
function changeFor(
  tenantId: string,
  before: Member | undefined,
  { personId, scimUserId, email, groups }: Holder,
  settings: LoginSettings,
): Change | undefined {
  const { memberRole, approverGroups: loginGroups } = rightsOf(groups, settings);
  const link = { personId, scimUserId, loginGroups };
  if (!before) {
    if (!memberRole || !email) return undefined;
    const row = { tenantId, id: uuid(), createdAt: new Date(), groups: [], managed: true };
    return { kind: 'created', member: { ...row, ...link, email, role: memberRole } };
  }

  const role = before.managed ? memberRole : before.role;
  if (!role) return { kind: 'removed', member: { ...before, personId, loginGroups } };
  // Until they sign in, the address is all that says who they are.
  const isRenamed = before.managed && !before.personId && email;
  const isSame = role === before.role && String(loginGroups) === String(before.loginGroups);
  if (isSame && personId === before.personId && !isRenamed) return undefined;
  return { kind: 'updated', member: { ...before, ...link, role, ...(isRenamed && { email }) } };
}

/** Those who fit the tenant's quota. The log names the others. */
async function withinQuota(tx: KeyedTransaction, joining: Member[]): Promise<Member[]> {
  const limit = joining.length > 0 ? await limitPassedBy(tx, 'members', joining.length) : undefined;
  if (limit === undefined) return joining;
  const room = Math.max(limit - (await countOf(tx, 'members')), 0);
  for (const batch of batchesOf(joining.slice(room)))
    await recordEvent(
      tx,
      tx.keyring,
      ...batch.map(({ email, personId }) => {
        const reason = `${email} was not made a member, as this tenant's quota of members is ${limit}`;
        const detail = { app: 'api', code: 'limit_reached', count: 1, reason } as const;
        return { type: 'request.refused', actor: personId, outcome: 'refused', detail } as const;
      }),
    );
  return joining.slice(0, room);
}

async function save(tx: KeyedTransaction, changes: Change[], byScim?: Recorder): Promise<void> {
  const cause = byScim ? 'provisioned groups' : 'company login';
  const detailOf = ({ id, email, role, personId, loginGroups }: Member) =>
    ({ cause, member: { id, email, role, personId, loginGroups } }) as const;
  // In this order, so that those who leave make room.
  for (const kind of ['removed', 'updated', 'created'] as const) {
    const members = changes.flatMap((change) => (change.kind === kind ? change.member : []));
    for (const batch of batchesOf(kind === 'created' ? await withinQuota(tx, members) : members)) {
      const ids = batch.map(({ id }) => id);
      if (kind === 'removed') await removeMembers(tx, ids);
      else await tx.manager.upsert(Member, batch, ['tenantId', 'id']);
      if (byScim) await byScim(`member.${kind}`, ...batch.map(detailOf));
      else
        for (const member of batch)
          await recorderOf(tx, tx.keyring, member.personId)(`member.${kind}`, detailOf(member));
    }
  }
}

export interface Followers {
  readonly people: readonly Person[];
  /** The groups of provisioned users. They count for a user until one of `people` is their member. */
  readonly users?: ReadonlyMap<string, readonly string[]>;
}

/**
 * Makes their membership what the provider says. The caller holds the tenant's lock. `byScim`
 * records it, if no login is the cause.
 */
export async function syncMembers(
  tx: KeyedTransaction,
  { people, users = new Map() }: Followers,
  settings: LoginSettings,
  byScim?: Recorder,
): Promise<void> {
  const verifiedOf = ({ email, emailVerified }: Person): string | undefined =>
    (emailVerified ? email : null) ?? undefined;
  const userIds = [...users.keys(), ...people.flatMap(({ scimUserId }) => scimUserId ?? [])];
  const addresses = await addressesForMembers(tx, userIds);
  const roster = await MemberRoster.load(tx, {
    personId: people.map(({ id }) => id),
    scimUserId: userIds,
    email: [
      ...people.flatMap((person) => verifiedOf(person) ?? []),
      ...[...addresses.values()].flatMap(({ held }) => held),
    ],
  });

  const changes: Change[] = [];
  const follow = (before: Member | undefined, holder: Holder): void => {
    // An address that is linked to another identity is not taken over.
    const email = holder.email && roster.isFree(holder.email) ? holder.email : undefined;
    const change = changeFor(tx.tenantId, before, { ...holder, email }, settings);
    if (!change) return;
    if (change.kind === 'removed') roster.delete(change.member);
    else roster.put(change.member);
    changes.push(change);
  };
  const isUnlinked = ({ personId }: Member): boolean => personId === null;

  const settled = new Set<string | null>();
  for (const person of people) {
    const { id: personId, scimUserId } = person;
    const verified = verifiedOf(person);
    // SCIM's word links only a member that it made, or its token would be a way to become an owner.
    const before =
      roster.with('personId', personId)[0] ??
      roster.with('email', verified).find(isUnlinked) ??
      roster.with('scimUserId', scimUserId).find((one) => isUnlinked(one) && one.managed);
    const email = verified ?? addresses.get(scimUserId ?? '')?.held[0];
    follow(before, { personId, scimUserId, groups: groupsOf(person), email });
    if (roster.with('personId', personId).length > 0) settled.add(scimUserId);
  }
  for (const [scimUserId, groups] of users) {
    if (settled.has(scimUserId)) continue;
    const { held = [], isBarred } = addresses.get(scimUserId) ?? {};
    const atAddress = held.flatMap((email) => roster.with('email', email));
    const before =
      roster.with('scimUserId', scimUserId).find(isUnlinked) ??
      atAddress.find((one) => isUnlinked(one) && !one.scimUserId);
    if (before || !isBarred) follow(before, { personId: null, scimUserId, groups, email: held[0] });
  }
  await save(tx, changes, byScim);
}
