import { Injectable } from '@nestjs/common';
import { accessTo, blockOn } from '#libs/policy/engine';
import type { Actor } from '../access/actor.js';
import { TenantStore } from '../store/tenant-store.js';
import { MAX_ROLES, AccessQuery, AccessTable } from './trials.schemas.js';
import { rolesOfAgents } from './inventory.js';
import { currentPolicy, draftOr } from './policy-versions.js';
import { TimeSlicer } from './time-slicer.js';
import { loadToolPage } from '../servers/tools.repository.js';

const MAX_SECONDS = 20;

@Injectable()
export class AccessTableService {
  constructor(private readonly store: TenantStore) {}

  async read(actor: Actor, query: AccessQuery): Promise<AccessTable> {
    const { stored, held, page } = await this.store.read(actor, async (tx) => ({
      stored: await currentPolicy(tx),
      held: await rolesOfAgents(tx),
      page: await loadToolPage(tx, query),
    }));
    const policy = draftOr(stored, query.policy);
    const known = [...new Set(query.roles ?? [...policy.namedRoles(), ...held])].sort();
    const roles = known.slice(0, MAX_ROLES);

    const cells = await new TimeSlicer(MAX_SECONDS, 'Ask for fewer tools or roles.').map(
      page.items.flatMap((listed) => roles.map((role) => ({ listed, role }))),
      ({ listed, role }) => [role, accessTo(listed, role, policy)] as const,
    );
    const items = page.items.map((listed, row) => ({
      tool: `${listed.tool.server}/${listed.tool.name}`,
      blocked: blockOn(listed),
      access: Object.fromEntries(cells.slice(row * roles.length, (row + 1) * roles.length)),
    }));
    return { roles, moreRoles: known.length - roles.length, items, nextCursor: page.nextCursor };
  }
}
