import { In, IsNull } from 'typeorm';
import type { Removed } from '#libs/upstreams/accounts';
import { callersAskingAs, voidApprovalsOf } from '#libs/approvals';
import {
  Agent,
  ApiKey,
  AuditLogRow,
  Member,
  Offboarded,
  Person,
  raiseVersion,
  ServerHome,
} from '#libs/database';
import { endLogins, removeMember } from '#libs/auth/logins';
import type { Actor } from '../access/actor.js';
import { unlinkWhere } from '../accounts/accounts.repository.js';
import { memberView } from '../members/members.schemas.js';
import { Problem } from '../http/problem.js';
import { requireOwnerRemains, requireOwnerToTouch } from '../members/owner-rules.js';
import { idsOf } from '../store/rows.js';
import type { Work } from '../store/tenant-store.js';
import type { OffboardedView } from './people.schemas.js';

const CAUSE = 'the person was offboarded';

/** All the names of someone who leaves. */
export interface Leaver {
  readonly addresses: readonly string[];
  readonly people: readonly string[];
  readonly members: readonly Member[];
}

type Ended = Omit<OffboardedView, 'email'> & { removed: Removed[] };

/** An address that nobody here has is refused from now on too: a trusted issuer's people leave no row. */
export async function offboard(
  tx: Work,
  actor: Actor,
  email: string,
): Promise<Ended & { email: string }> {
  const leaver = await everyoneAt(tx, email);
  for (const { role } of leaver.members) requireOwnerToTouch(role, actor);
  return { email, ...(await endAccess(tx, leaver, { byAdmin: true })) };
}

/** `source` says who can lift it: an admin's offboarding and the provider's stand apart. */
export async function endAccess(
  tx: Work,
  leaver: Leaver,
  source: { byAdmin: true } | { scimUserId: string; externalId: string | null },
): Promise<Ended> {
  const { manager, tenantId } = tx;
  const { addresses, members } = leaver;
  const personIds = await bar(tx, leaver, source);
  const { logins, grants } = await endLogins(tx, { personId: In(personIds) }, CAUSE);
  const apiKeys: string[] = [];
  for (const member of members) apiKeys.push(...(await endMembership(tx, member)));
  const agents = await suspendAgentsOf(tx, [...addresses, ...members.map(({ email }) => email)]);
  const removed = await unlinkWhere(
    tx,
    [{ holderId: In([...personIds, ...agents]) }, { linkedBy: In(personIds) }],
    CAUSE,
  );
  const homes = await manager.delete(ServerHome, [
    { tenantId, holder: In(personIds) },
    { tenantId, email: In(addresses) },
  ]);
  if (homes.affected) await raiseVersion(tx);
  const linkedAt = removed.filter(({ wasLinked }) => wasLinked).map(({ server }) => server.name);
  const approvals: string[] = [];
  for (const callerId of [...personIds, ...agents])
    approvals.push(...(await voidApprovalsOf(tx, { callerId }, CAUSE)));
  const people = await knownOf(tx, personIds);
  return {
    matched: [people, members, agents].some(({ length }) => length > 0),
    people,
    member: members[0]?.id ?? null,
    logins,
    grants,
    apiKeys,
    linkedAccounts: [...new Set(linkedAt)],
    approvals,
    agents,
    removed,
  };
}

/** Returns the ids that are refused with these addresses. */
async function bar(tx: Work, leaver: Leaver, source: Partial<Offboarded>): Promise<string[]> {
  const { manager, tenantId } = tx;
  const barred: string[] = [];
  for (const email of leaver.addresses) {
    const known = await manager.findOneBy(Offboarded, { tenantId, email });
    const asking = await callersAskingAs(tx, email);
    const personIds = [...new Set([...(known?.personIds ?? []), ...leaver.people, ...asking])];
    const row = { tenantId, email, byAdmin: false, ...known, ...source, personIds };
    await manager.upsert(Offboarded, { ...row, createdAt: new Date() }, ['tenantId', 'email']);
    barred.push(...personIds);
  }
  return [...new Set(barred)];
}

/** Some ids are barred only in case a token names them. A trusted issuer's people are known from the log. */
async function knownOf({ manager, tenantId }: Work, ids: readonly string[]): Promise<string[]> {
  const known: string[] = [];
  for (const id of ids)
    if (
      (await manager.existsBy(Person, { tenantId, id })) ||
      (await manager.existsBy(AuditLogRow, { tenantId, actorId: id }))
    )
      known.push(id);
  return known;
}

/** The member and the person may have different addresses by now, and either names both. */
async function everyoneAt(tx: Work, email: string): Promise<Leaver> {
  const { manager, tenantId } = tx;
  const signedIn = idsOf(await manager.findBy(Person, { tenantId, email }));
  const members = await manager.findBy(Member, [
    { tenantId, email },
    { tenantId, personId: In(signedIn) },
  ]);
  if (members.length > 1)
    throw new Problem(
      'conflict',
      `${email} belongs to several members: ${members.map((member) => member.email).join(', ')}. Remove all but one first.`,
    );
  const people = [...signedIn, ...members.flatMap(({ personId }) => personId ?? [])];
  return { addresses: [email], people, members };
}

/** Returns the keys that went with it. */
async function endMembership(tx: Work, member: Member): Promise<string[]> {
  const { manager, tenantId } = tx;
  const apiKeys = idsOf(
    await manager.findBy(ApiKey, { tenantId, memberId: member.id, revokedAt: IsNull() }),
  );
  await removeMember(tx, member.id);
  await requireOwnerRemains(tx);
  await tx.record('member.removed', { member: memberView(member), cause: CAUSE });
  return apiKeys;
}

/** The provider may have ended their membership before anyone offboarded them. */
async function suspendAgentsOf(tx: Work, addresses: string[]): Promise<string[]> {
  const { manager, tenantId } = tx;
  const theirs = { tenantId, formerOwner: In(addresses) };
  const agents = await manager.findBy(Agent, theirs);
  await manager.update(Agent, theirs, { formerOwner: null });
  for (const { id, name } of agents.filter(({ suspendedAt }) => !suspendedAt)) {
    await manager.update(Agent, { tenantId, id }, { suspendedAt: new Date() });
    await tx.record('caller.suspended', {
      agent: { id, name },
      reason: 'its owner was offboarded',
    });
  }
  return idsOf(agents);
}
