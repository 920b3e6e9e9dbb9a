import { searchEvents, type StoredEvent } from '#libs/audit';
import { agentAsCaller, isPersonId, isUsable, type Caller } from '#libs/auth/identity';
import type { EventFields } from '#libs/contracts/events';
import { Agent, ApiKey, Offboarded, SuspendedPerson, type TenantTransaction } from '#libs/database';
import { CALL_EVENTS, CallReader, type Refusal } from '#libs/policy/engine';
import { ArrayContains } from 'typeorm';
import { found } from '../http/problem.js';
import type { Explain } from './trials.schemas.js';

export interface KnownCaller extends Caller {
  /** Why the proxy would not take it for this caller at all. */
  readonly credentialFault?: Refusal;
}

async function latestOf(
  tx: TenantTransaction,
  caller: string,
  types: readonly string[],
): Promise<StoredEvent | undefined> {
  const latest = [];
  for (const type of types)
    latest.push(...(await searchEvents(tx, { caller, type }, { limit: 1, order: 'desc' })));
  return latest.sort((a, b) => b.seq - a.seq)[0];
}

/** `limits.perCaller` counts each of a caller's addresses by itself. */
export async function lastAddressOf(tx: TenantTransaction, callerId: string): Promise<string> {
  const event = await latestOf(tx, callerId, [...Object.keys(CALL_EVENTS), 'request.throttled']);
  const detail = JSON.parse(event?.detail?.toString() ?? '{}') as EventFields;
  return detail.address ?? detail.addresses?.at(-1) ?? '';
}

/** A person has no row, and so is taken as they were at their last call. */
async function personOf(
  tx: TenantTransaction,
  id: string,
  given: Explain,
): Promise<KnownCaller | undefined> {
  const { manager, tenantId } = tx;
  const event = await latestOf(tx, id, Object.keys(CALL_EVENTS));
  const recorded =
    event && new CallReader().read({ ...event, detail: event.detail?.toString() ?? null });
  if (!recorded) return undefined;
  const { name, roles, email = '' } = recorded.detail.caller;
  const hasLeft = await manager.existsBy(Offboarded, [
    { tenantId, personIds: ArrayContains([id]) },
    { tenantId, email: email.toLowerCase() },
  ]);
  return {
    id,
    name,
    roles,
    email: given.email ?? email,
    claims: given.claims ?? {},
    suspended: await manager.existsBy(SuspendedPerson, { tenantId, id }),
    credentialFault: hasLeft
      ? { code: 'token_revoked', reason: 'this person has been offboarded' }
      : undefined,
  };
}

export async function knownCaller(
  tx: TenantTransaction,
  id: string,
  given: Explain,
): Promise<KnownCaller> {
  const { manager, tenantId } = tx;
  const agent = await manager.findOneBy(Agent, { tenantId, id });
  if (!agent) return found(isPersonId(id) ? await personOf(tx, id, given) : undefined, 'caller');
  const hasKey = (await manager.findBy(ApiKey, { tenantId, agentId: id })).some(isUsable);
  const reason = "all of this agent's API keys are revoked or have expired";
  return {
    ...agentAsCaller(agent),
    credentialFault: hasKey ? undefined : { code: 'unauthenticated', reason },
  };
}
