import { searchEvents } from '#libs/audit';
import { Agent, FlowMark, SuspendedPerson, type TenantTransaction } from '#libs/database';
import { CALL_EVENTS, CallReader, type KnownCaller } from '#libs/policy/engine';
import { agentAsCaller, isPersonId, type Caller } from '#libs/auth/identity';
import { found } from '../http/problem.js';
import type { Explain } from './trials.schemas.js';

/** A person has no row, and so is taken as they were at their last call. */
async function personOf(
  tx: TenantTransaction,
  id: string,
  given: Explain,
): Promise<Caller | undefined> {
  const latest = [];
  for (const type of Object.keys(CALL_EVENTS))
    latest.push(...(await searchEvents(tx, { caller: id, type }, { limit: 1, order: 'desc' })));
  const [event] = latest.sort((a, b) => b.seq - a.seq);
  const recorded =
    event && new CallReader().read({ ...event, detail: event.detail?.toString() ?? null });
  if (!recorded) return undefined;
  const { name, roles, email } = recorded.detail.caller;
  const suspended = await tx.manager.existsBy(SuspendedPerson, { tenantId: tx.tenantId, id });
  return { id, name, roles, email: given.email ?? email, claims: given.claims ?? {}, suspended };
}

export async function knownCaller(
  tx: TenantTransaction,
  id: string,
  given: Explain,
): Promise<KnownCaller> {
  const { manager, tenantId } = tx;
  const agent = await manager.findOneBy(Agent, { tenantId, id });
  const person = isPersonId(id) ? await personOf(tx, id, given) : undefined;
  const caller = found(agent ? agentAsCaller(agent) : person, 'caller');
  return { ...caller, marks: await manager.findBy(FlowMark, { tenantId, callerId: id }) };
}
