import { Injectable } from '@nestjs/common';
import { voidApprovalsOf } from '#libs/approvals';
import { Agent, ApiKey, Member, type TenantTransaction } from '#libs/database';
import { isUsable } from '#libs/auth/identity';
import type { Actor } from '../access/actor.js';
import { endOf } from '../http/fields.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { requireOwnerRemains, requireOwnerToTouch } from '../members/owner-rules.js';
import { keyOf, rowById } from '../store/rows.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import { apiKeyView, AddKey, ApiKeyView, IssuedKey, RotateApiKey } from './api-keys.schemas.js';
import { issueKey } from './issue-key.js';

@Injectable()
export class ApiKeysService {
  constructor(private readonly store: TenantStore) {}

  add(actor: Actor, { expiresIn, ...holder }: AddKey): Promise<IssuedKey> {
    return this.store.change(actor, async (tx) => {
      if (holder.agentId) await rowById(tx, Agent, holder.agentId, 'agent');
      await checkMayManage(tx, holder.memberId, actor);
      if (holder.memberId && (await rowById(tx, Member, holder.memberId, 'member')).managed)
        throw new Problem(
          'conflict',
          "A group at the company's provider made this member, and a key would outlast it. Add a member by hand instead.",
        );
      const key = await issueKey(tx, holder, expiresIn);
      await tx.record('api_key.created', { keyId: key.keyId, ...holder, expiresIn });
      return key;
    });
  }

  list(actor: Actor, query: ById): Promise<Page<ApiKeyView>> {
    return this.store.read(actor, (tx) => listRows(tx, ApiKey, query, apiKeyView));
  }

  rotate(actor: Actor, keyId: string, body: RotateApiKey): Promise<IssuedKey> {
    return this.store.change(actor, async (tx) => {
      const old = await rowById(tx, ApiKey, keyId, 'key');
      await checkMayManage(tx, old.memberId, actor);
      if (!isUsable(old))
        throw new Problem('conflict', 'This key is revoked or has expired. Issue a new one.');
      const { overlap, expiresIn = old.lifetime } = body;
      const holder = { agentId: old.agentId, memberId: old.memberId };
      const key = await issueKey(tx, holder, expiresIn);

      const expiresAt = endOf(overlap);
      // A revocation binds at once, whatever a proxy's clock says.
      if (!expiresAt) await revokeKey(tx, old);
      else if (!old.expiresAt || expiresAt < old.expiresAt)
        await tx.manager.update(ApiKey, keyOf(old), { expiresAt });
      await requireOwnerRemains(tx);
      const terms = { replaces: old.id, overlap, expiresIn };
      await tx.record('api_key.rotated', { keyId: key.keyId, ...holder, ...terms });
      return key;
    });
  }

  revoke(actor: Actor, keyId: string): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const key = await rowById(tx, ApiKey, keyId, 'key');
      await checkMayManage(tx, key.memberId, actor);
      if (key.revokedAt) return;
      await revokeKey(tx, key);
      await requireOwnerRemains(tx);
      await tx.record('api_key.revoked', {
        keyId: key.id,
        agentId: key.agentId,
        memberId: key.memberId,
      });
    });
  }
}

/** What a stolen key has asked for must not be approved, and then run with a good one. */
async function revokeKey(tx: Work, key: ApiKey): Promise<void> {
  await tx.manager.update(ApiKey, keyOf(key), { revokedAt: new Date() });
  await voidApprovalsOf(tx, { keyId: key.id }, 'the key that asked for it was revoked');
}

async function checkMayManage(
  tx: TenantTransaction,
  memberId: string | null | undefined,
  actor: Actor,
): Promise<void> {
  if (memberId) requireOwnerToTouch((await rowById(tx, Member, memberId, 'member')).role, actor);
}
