import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { ApiKey, Member, Offboarded, UNLINKED, type TenantTransaction } from '#libs/database';
import { removeMember } from '#libs/auth/logins';
import type { Actor } from '../access/actor.js';
import { issueKey } from '../api-keys/issue-key.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { requireRoom } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { memberView, AddMember, EditMember, MemberView, NewMember } from './members.schemas.js';
import { requireOwnerRemains, requireOwnerToTouch } from './owner-rules.js';

/** Any admin may have issued them, and kept a copy. */
async function revokeKeysOf(
  { manager, tenantId }: TenantTransaction,
  { id: memberId }: Member,
): Promise<string[]> {
  const usable = { tenantId, memberId, revokedAt: IsNull() };
  const keys = await manager.findBy(ApiKey, usable);
  await manager.update(ApiKey, usable, { revokedAt: new Date() });
  return keys.map(({ id }) => id);
}

@Injectable()
export class MembersService {
  constructor(private readonly store: TenantStore) {}

  add(actor: Actor, body: AddMember): Promise<NewMember> {
    requireOwnerToTouch(body.role, actor);
    return this.store.change(actor, async (tx) => {
      if (await tx.manager.existsBy(Member, { tenantId: tx.tenantId, email: body.email })) {
        throw new Problem('already_exists', `${body.email} is already a member.`);
      }
      if (await tx.manager.existsBy(Offboarded, { tenantId: tx.tenantId, email: body.email }))
        throw new Problem('conflict', `${body.email} was offboarded. Reinstate them first.`);
      await requireRoom(tx, 'members');
      const member: Member = { ...newRow(tx), ...UNLINKED, ...body };
      await tx.manager.insert(Member, member);
      const key = await issueKey(tx, { memberId: member.id });
      await tx.record('member.created', { member: memberView(member), keyId: key.keyId });
      return { ...memberView(member), ...key };
    });
  }

  list(actor: Actor, query: ById): Promise<Page<MemberView>> {
    return this.store.read(actor, (tx) => listRows(tx, Member, query, memberView));
  }

  async get(actor: Actor, id: string): Promise<MemberView> {
    return memberView(await this.store.read(actor, (tx) => rowById(tx, Member, id, 'member')));
  }

  edit(actor: Actor, id: string, body: EditMember): Promise<MemberView> {
    return this.store.change(actor, async (tx) => {
      const before = await rowById(tx, Member, id, 'member');
      requireOwnerToTouch(before.role, actor);
      requireOwnerToTouch(body.role, actor);
      const { role = before.role, groups = before.groups } = body;
      // Or their next login would undo it.
      const managed = before.managed && role === before.role;
      await tx.manager.update(Member, keyOf(before), { role, groups, managed });
      const revokedKeys =
        role === 'owner' && before.role !== 'owner' ? await revokeKeysOf(tx, before) : undefined;
      await requireOwnerRemains(tx);
      const member = memberView({ ...before, role, groups, managed });
      await tx.record('member.updated', { member, before: memberView(before), revokedKeys });
      return member;
    });
  }

  remove(actor: Actor, id: string): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const member = await rowById(tx, Member, id, 'member');
      requireOwnerToTouch(member.role, actor);
      await removeMember(tx, member.id);
      await requireOwnerRemains(tx);
      await tx.record('member.removed', { member: memberView(member) });
    });
  }
}
