import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { Member, PolicyVersion, type TenantTransaction } from '#libs/database';
import { CannotRaise, PolicyError, raiseLimit, readPolicy } from '#libs/policy';
import { clip } from '#libs/base/json';
import type { Actor } from '../access/actor.js';
import { toPage, type ByNumber, type Page } from '../http/paging.js';
import { found, invalidField, Problem } from '../http/problem.js';
import { TenantStore } from '../store/tenant-store.js';
import { loadInventory, loadPolicyAndRegistry, loadRegistry } from './inventory.js';
import { policyDiff } from './policy-diff.js';
import { currentPolicy, insertPolicy } from './policy-versions.js';
import {
  policyView,
  versionView,
  DiffView,
  PolicyView,
  SavedPolicy,
  SaveOptions,
  VersionView,
} from './policy.schemas.js';
import { readsAudit } from './roles.js';
import { enforceTests } from './run-tests.js';
import type { Checked, RaisedLimit, RaiseLimit } from './trials.schemas.js';

type Saving = SaveOptions & { readonly ifMatch?: string };

const MAX_WARNINGS = 200;

@Injectable()
export class PolicyService {
  constructor(private readonly store: TenantStore) {}

  async current(actor: Actor): Promise<PolicyView> {
    return policyView(await this.store.read(actor, currentPolicy));
  }

  async version(actor: Actor, version: string): Promise<PolicyView> {
    return policyView(await this.store.read(actor, (tx) => policyAt(tx, version)));
  }

  versions(actor: Actor, query: ByNumber): Promise<Page<VersionView>> {
    return this.store.read(actor, async ({ manager, tenantId }) => {
      const rows = await manager.find(PolicyVersion, {
        select: { version: true, authorId: true, createdAt: true },
        where: { tenantId, version: LessThan(Math.min(query.cursor ?? Infinity, 2 ** 31 - 1)) },
        order: { version: 'DESC' },
        take: query.limit + 1,
      });
      const members = readsAudit(actor) ? await manager.findBy(Member, { tenantId }) : [];
      const emails = new Map(members.map(({ id, email }) => [id, email]));
      const versions = rows.map((row) => ({
        ...versionView(row),
        authorEmail: emails.get(row.authorId),
      }));
      return toPage(versions, query, ({ version }) => version);
    });
  }

  async diff(actor: Actor, version: string, from: number | undefined): Promise<DiffView> {
    const [before, after] = await this.store.read(actor, async (tx) => {
      const to = await policyAt(tx, version);
      return [await policyAt(tx, from ?? Math.max(1, to.version - 1)), to] as const;
    });
    return { from: before.version, to: after.version, diff: policyDiff(before, after) };
  }

  /** A dry run, in which a draft's faults are the answer and not a refusal. */
  async check(actor: Actor, source: string): Promise<Checked> {
    const inForce = await this.store.read(actor, currentPolicy);
    const change = { version: inForce.version, diff: policyDiff(inForce, { source }) };
    try {
      const { warnings } = await this.save(actor, source, { dryRun: true });
      return { faults: [], warnings, ...change };
    } catch (error) {
      if (error instanceof PolicyError) return { faults: error.faults, warnings: [], ...change };
      throw error;
    }
  }

  async draftRaisedLimit(actor: Actor, { tool, rate }: RaiseLimit): Promise<RaisedLimit> {
    const { stored, registry } = await this.store.read(actor, loadPolicyAndRegistry);
    if (!registry.servers.get(tool.server)?.tools.has(tool.name))
      throw invalidField(
        'tool',
        "must be a registered tool; to raise a pattern's limit, edit limits.tools in the policy",
      );
    try {
      const { source, warnings } = raiseLimit(stored.source, tool, rate);
      return { policy: source, version: stored.version, warnings };
    } catch (error) {
      throw error instanceof CannotRaise ? invalidField('rate', error.message) : error;
    }
  }

  /** History only grows: the old text becomes a new version. */
  async rollBack(actor: Actor, version: number, options: Saving): Promise<SavedPolicy> {
    const { source } = await this.store.read(actor, (tx) => policyAt(tx, version));
    return this.save(actor, source, options, version);
  }

  async save(
    actor: Actor,
    source: string,
    { dryRun, ifMatch }: Saving,
    restores?: number,
  ): Promise<SavedPolicy> {
    const read = readPolicy(source);
    const { inForce, registry, inventory } = await this.store.read(actor, async (tx) => {
      const inForce = await expectedVersion(tx, ifMatch);
      const registry = await loadRegistry(tx);
      return { inForce, registry, inventory: await loadInventory(tx, registry) };
    });
    const all = [...(await enforceTests(read, registry)), ...read.policy.warnings(inventory)];
    const warnings = all.slice(0, MAX_WARNINGS);
    if (all.length > MAX_WARNINGS)
      warnings.push(`there are ${all.length - MAX_WARNINGS} more warnings`);
    if (dryRun) return { saved: false, version: inForce, warnings };

    return this.store.change(actor, async (tx) => {
      const version = (await expectedVersion(tx, ifMatch)) + 1;
      await insertPolicy(
        tx,
        { version, source, document: read.json, authorId: actor.id },
        restores,
      );
      return { saved: true, version, warnings };
    });
  }
}

async function policyAt(
  { manager, tenantId }: TenantTransaction,
  asked: string | number,
): Promise<PolicyVersion> {
  const version = /^\d{1,9}$/.test(String(asked)) ? Number(asked) : 0;
  return found(await manager.findOneBy(PolicyVersion, { tenantId, version }), 'version');
}

async function expectedVersion(
  tx: TenantTransaction,
  ifMatch: string | undefined,
): Promise<number> {
  const { version } = await currentPolicy(tx);
  checkIfMatch(ifMatch, version);
  return version;
}

const TAG = /^(?:W\/)?("?)(\d{1,15})\1$/;

/** Throws unless the header is absent, `*`, or names the version in force. */
function checkIfMatch(header: string | undefined, inForce: number): void {
  if (header === undefined || header.trim() === '*') return;
  const versions = header.split(',').map((tag) => Number(TAG.exec(tag.trim())?.[2]));
  if (versions.some(Number.isNaN))
    throw new Problem(
      'invalid_request',
      `If-Match must be the number of a version, such as ${inForce}, or *. It is ${JSON.stringify(clip(header))}.`,
    );
  if (!versions.includes(inForce))
    throw new Problem(
      'version_mismatch',
      `The policy is now at version ${inForce}, and If-Match names ${clip(versions.join(', '))}. Read it, and apply your change again.`,
    );
}
