import { ArrayContains, In } from 'typeorm';
import { ChainWalk, eraseDetails, type ChainContext, type StoredEvent } from '#libs/audit';
import {
  ApprovalVote,
  ErasureRequest,
  Login,
  Member,
  Offboarded,
  Person,
  raiseVersion,
  ScimUser,
  ServerHome,
  TokenCutoff,
  type TenantTransaction,
} from '#libs/database';
import { eventView } from '#libs/contracts/events';
import { Keyring } from '#libs/keyring';
import { rangesOf, unlessOnHold } from './erase.js';
import { deleteApprovals } from './expire.js';

export interface ErasureOrder {
  readonly email?: string;
  readonly ids: readonly string[];
  readonly by: string;
  readonly reason: string;
}

const BATCH = 2000;
/** What a caller wrote may name anyone, and is no more about them for it. */
const WRITTEN_BY_CALLER = ['arguments', 'inputResponses'];
/** The history of a group stays. Its ids name nobody once the user's own events are erased. */
const NOT_SEARCHED = [...WRITTEN_BY_CALLER, 'addedUsers', 'removedUsers'];

const placeOf = (id: string): string => `erasure/${id}`;

/** Sealed, so that the database's owner cannot have a worker erase what it likes. */
export const sealRequest = (keyring: Keyring, id: string, request: ErasureOrder): Buffer =>
  keyring.encrypt(JSON.stringify(request), placeOf(id));

/** The ids under which an event shows this address. */
function idsOf(email: string, event: StoredEvent): string[] {
  const { type, actor, caller, by, member, user, email: own } = eventView(event);
  const named: (
    { id?: string | null; email?: string | null; personId?: unknown } | null | undefined
  )[] = [
    caller,
    by,
    typeof member === 'object' ? member : null,
    user,
    user && { id: user.id, email: user.userName },
    type.startsWith('login.') ? { id: actor, email: own } : null,
  ];
  return named
    .flatMap((who) => (who?.email?.toLowerCase() === email ? [who.id, who.personId] : []))
    .filter((id) => typeof id === 'string');
}

function holdsAny(names: ReadonlySet<string>, value: unknown): boolean {
  if (typeof value === 'string') return names.has(value.toLowerCase());
  return (
    typeof value === 'object' && Object.values(value ?? {}).some((inner) => holdsAny(names, inner))
  );
}

/** They made the event, or one of its fields is their address or id. */
function concerns(names: ReadonlySet<string>, { actorId, detail }: StoredEvent): boolean {
  if (!detail) return false;
  if (names.has(actorId ?? '')) return true;
  const text = detail.toString().toLowerCase();
  return (
    [...names].some((name) => text.includes(name)) &&
    Object.entries(JSON.parse(detail.toString()) as object).some(
      ([field, value]) => !NOT_SEARCHED.includes(field) && holdsAny(names, value),
    )
  );
}

async function idsInTables(
  { manager, tenantId }: TenantTransaction,
  email: string,
): Promise<string[]> {
  const known = [
    ...(await manager.findBy(Person, { tenantId, email })),
    ...(await manager.findBy(Member, { tenantId, email })),
    ...(await manager.findBy(ScimUser, [
      { tenantId, email },
      { tenantId, nameKey: email },
      { tenantId, formerAddresses: ArrayContains([email]) },
    ])),
  ];
  return [
    ...known.map(({ id }) => id),
    ...(await manager.findBy(ServerHome, { tenantId, email })).map(({ holder }) => holder),
    ...((await manager.findOneBy(Offboarded, { tenantId, email }))?.personIds ?? []),
  ];
}

async function provisionedAs(
  { manager, tenantId }: TenantTransaction,
  ids: readonly string[],
): Promise<string[]> {
  const people = await manager.findBy(Person, { tenantId, id: In(ids) });
  return people.flatMap(({ scimUserId }) => scimUserId ?? []);
}

/** Returns whether it could: a broken chain is left as it is, since it is evidence of the break. */
export async function erasePerson(
  context: ChainContext,
  { tenantId, id, sealedRequest }: ErasureRequest,
): Promise<boolean> {
  const { database } = context;
  const search = await ChainWalk.begin(context, tenantId);
  const request = JSON.parse(
    search.keyring.decrypt(sealedRequest ?? Buffer.of(), placeOf(id)),
  ) as ErasureOrder;
  const { email, by, reason } = request;
  const ids = new Set([
    ...request.ids,
    ...(email ? await database.forTenant(tenantId, (tx) => idsInTables(tx, email)) : []),
  ]);
  for await (const page of search.pages())
    if (email) for (const found of page.flatMap((event) => idsOf(email, event))) ids.add(found);
  if (search.isBroken) return false;
  for (const user of await database.forTenant(tenantId, (tx) => provisionedAs(tx, [...ids])))
    ids.add(user);

  // Or a run that is cut short would lose the ids whose events it has already erased.
  await unlessOnHold(context, tenantId, ({ manager, keyring }) =>
    manager.update(
      ErasureRequest,
      { tenantId, id },
      { sealedRequest: sealRequest(keyring, id, { ...request, ids: [...ids] }) },
    ),
  );
  const names = new Set([...ids, ...(email ? [email] : [])]);
  const erase = (seqs: number[]): Promise<unknown> =>
    unlessOnHold(context, tenantId, async (tx) => {
      const count = await eraseDetails(tx, {
        ranges: rangesOf(seqs),
        cause: 'request',
        reason,
        by: { id: by },
        erasureId: id,
      });
      return tx.manager.increment(ErasureRequest, { tenantId, id }, 'erased', count);
    });
  const walk = await ChainWalk.begin(context, tenantId);
  const waiting: number[] = [];
  for await (const page of walk.pages()) {
    if (walk.isBroken) return false;
    waiting.push(...page.filter((event) => concerns(names, event)).map(({ seq }) => seq));
    if (waiting.length >= BATCH) await erase(waiting.splice(0));
  }
  await erase(waiting);
  await unlessOnHold(context, tenantId, (tx) => forget(tx, [...ids], email));
  // So that proxies stop using the person's homes. Above, it could deadlock on the hold's shared lock.
  await database.forTenant(tenantId, raiseVersion);
  return true;
}

async function forget(tx: TenantTransaction, ids: string[], email?: string): Promise<void> {
  const { manager, tenantId } = tx;
  if (email) await manager.delete(TokenCutoff, { tenantId, name: email });
  await deleteApprovals(tx, { callerId: In(ids) });
  await manager.delete(ServerHome, { tenantId, holder: In(ids) });
  await manager.update(ApprovalVote, { tenantId, memberId: In(ids) }, { email: '', reason: null });
  // The provider would only send an active user again.
  await manager.delete(ScimUser, { tenantId, id: In(ids), active: false });
  const signedIn = (await manager.findBy(Login, { tenantId, personId: In(ids) })).map(
    ({ personId }) => personId,
  );
  await manager.delete(Person, { tenantId, id: In(ids.filter((id) => !signedIn.includes(id))) });
}
