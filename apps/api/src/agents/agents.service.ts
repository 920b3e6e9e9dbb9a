import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { voidApprovalsOf } from '#libs/approvals';
import { Agent, Member, SuspendedPerson, type TenantTransaction } from '#libs/database';
import { isPersonId } from '#libs/auth/identity';
import { hasActed } from '#libs/audit';
import type { Actor } from '../access/actor.js';
import { issueKey } from '../api-keys/issue-key.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { invalidField, Problem } from '../http/problem.js';
import { requireRoom } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import {
  agentView,
  AddAgent,
  AgentView,
  CallerView,
  EditAgent,
  NewAgent,
  Reason,
  TokenCallerView,
} from './agents.schemas.js';

@Injectable()
export class AgentsService {
  constructor(private readonly store: TenantStore) {}

  add(actor: Actor, { name, roles, owner }: AddAgent): Promise<NewAgent> {
    return this.store.change(actor, async (tx) => {
      await requireRoom(tx, 'agents');
      const agent: Agent = {
        ...newRow(tx),
        name,
        roles,
        ownerId: await memberIdOf(tx, owner),
        suspendedAt: null,
      };
      await tx.manager.insert(Agent, agent);
      const key = await issueKey(tx, { agentId: agent.id });
      await tx.record('agent.created', { agent: agentView(agent), keyId: key.keyId });
      return { ...agentView(agent), ...key };
    });
  }

  list(actor: Actor, query: ById): Promise<Page<AgentView>> {
    return this.store.read(actor, (tx) => listRows(tx, Agent, query, agentView));
  }

  async get(actor: Actor, id: string): Promise<AgentView> {
    return agentView(await this.store.read(actor, (tx) => rowById(tx, Agent, id, 'agent')));
  }

  edit(actor: Actor, id: string, body: EditAgent): Promise<AgentView> {
    return this.store.change(actor, async (tx) => {
      const before = await rowById(tx, Agent, id, 'agent');
      const { name = before.name, roles = before.roles, owner = before.ownerId } = body;
      const changes = { name, roles, ownerId: await memberIdOf(tx, owner) };
      await tx.manager.update(Agent, keyOf(before), changes);
      if (changes.ownerId) await tx.manager.update(Agent, keyOf(before), { formerOwner: null });
      const agent = agentView({ ...before, ...changes });
      await tx.record('agent.updated', { agent, before: agentView(before) });
      return agent;
    });
  }

  remove(actor: Actor, id: string): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const agent = await rowById(tx, Agent, id, 'agent');
      await voidApprovalsOf(tx, { callerId: agent.id }, 'the agent was removed');
      await tx.manager.delete(Agent, keyOf(agent));
      await tx.record('agent.removed', { agent: agentView(agent) });
    });
  }

  setSuspended(
    actor: Actor,
    id: string,
    suspended: boolean,
    { reason }: Reason,
  ): Promise<CallerView> {
    return this.store.change(actor, async (tx) => {
      if (suspended && isUuid(id))
        await voidApprovalsOf(tx, { callerId: id }, 'the caller was suspended');
      if (isPersonId(id)) return setPersonSuspended(tx, id.toLowerCase(), suspended, reason);
      const before = await rowById(tx, Agent, id, 'caller');
      const suspendedAt = suspended ? (before.suspendedAt ?? new Date()) : null;
      await tx.manager.update(Agent, keyOf(before), { suspendedAt });
      const agent = agentView({ ...before, suspendedAt });
      await tx.record(suspended ? 'caller.suspended' : 'caller.resumed', { agent, reason });
      return agent;
    });
  }
}

async function memberIdOf(
  { manager, tenantId }: TenantTransaction,
  owner: string | null | undefined,
): Promise<string | null> {
  if (!owner) return null;
  const member = await manager.findOneBy(Member, {
    tenantId,
    ...(isUuid(owner) ? { id: owner } : { email: owner.toLowerCase() }),
  });
  if (!member) throw invalidField('owner', 'is not the id or email address of a member');
  return member.id;
}

/** A person who came with a token is known from the audit log alone. */
async function setPersonSuspended(
  tx: Work,
  id: string,
  suspended: boolean,
  reason: string | undefined,
): Promise<TokenCallerView> {
  const key = { tenantId: tx.tenantId, id };
  const wasSuspended = await tx.manager.existsBy(SuspendedPerson, key);
  if (!wasSuspended && !(await hasActed(tx, id)))
    throw new Problem('not_found', 'There is no such caller.');

  if (!suspended) await tx.manager.delete(SuspendedPerson, key);
  else if (!wasSuspended)
    await tx.manager.insert(SuspendedPerson, { ...key, createdAt: new Date() });
  const person = { id, suspended };
  await tx.record(suspended ? 'caller.suspended' : 'caller.resumed', { person, reason });
  return person;
}
