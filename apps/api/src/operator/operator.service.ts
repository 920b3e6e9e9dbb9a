import { Inject, Injectable } from '@nestjs/common';
import { voidApprovalsOf } from '#libs/approvals';
import type { Config } from '#libs/platform/config';
import {
  AuditHead,
  Database,
  listTenants,
  raiseVersion,
  Tenant,
  tenantVersions,
  type TenantTransaction,
} from '#libs/database';
import { Keyring } from '#libs/keyring';
import { countOf, DEFAULT_COUNTS } from '#libs/database/quotas';
import { CONFIG } from '#libs/nest';
import { periodUpTo, readSeries } from '#libs/audit';
import { toPage, type Page } from '../http/paging.js';
import { found } from '../http/problem.js';
import { workAs, type Work } from '../store/tenant-store.js';
import { quotasView, tenantView, TenantView } from '../tenants/tenants.schemas.js';
import type { Resume, SetQuotas, Suspend, TenantQuery, TenantUsage } from './operator.schemas.js';

const VOID_CAUSE = 'the tenant was suspended';

@Injectable()
export class OperatorService {
  constructor(
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async list(query: TenantQuery): Promise<Page<TenantView>> {
    const { cursor = '', status, limit } = query;
    const rows = await listTenants(this.database, {
      after: cursor,
      suspended: status && status === 'suspended',
      limit: limit + 1,
    });
    const tenants = rows.map((row) => tenantView(row, this.config));
    return toPage(tenants, query, ({ slug }) => slug);
  }

  get(slug: string): Promise<TenantUsage> {
    return this.inTenant(slug, (tx) => this.viewOf(tx));
  }

  /** For a tenant that is suspended already, it replaces the reason. */
  suspend(slug: string, { reason }: Suspend): Promise<TenantUsage> {
    return this.change(slug, async (tx, { id, suspendedAt }) => {
      const suspension = { suspendedAt: suspendedAt ?? new Date(), suspensionReason: reason };
      await tx.manager.update(Tenant, { id }, suspension);
      await tx.record('tenant.suspended', { slug, reason });
      await voidApprovalsOf(tx, {}, VOID_CAUSE);
    });
  }

  resume(slug: string, { reason }: Resume): Promise<TenantUsage> {
    return this.change(slug, async (tx, { id, suspendedAt }) => {
      if (!suspendedAt) return;
      // A call that was being decided during the suspension's commit may have asked for one after it.
      await voidApprovalsOf(tx, {}, VOID_CAUSE);
      await tx.manager.update(Tenant, { id }, { suspendedAt: null, suspensionReason: null });
      await tx.record('tenant.resumed', { slug, reason });
    });
  }

  setQuotas(slug: string, changes: SetQuotas): Promise<TenantUsage> {
    return this.change(slug, async (tx, { id, quotas: before }) => {
      const quotas = quotasView({ ...before, ...changes });
      await tx.manager.update(Tenant, { id }, { quotas });
      await tx.record('tenant.quotas_set', { slug, quotas, before: quotasView(before) });
    });
  }

  /** Like a member's change, it raises the tenant's version and so binds every proxy. */
  private change(
    slug: string,
    work: (tx: Work, before: Tenant) => Promise<void>,
  ): Promise<TenantUsage> {
    return this.inTenant(slug, async (tx) => {
      const { manager, tenantId: id } = tx;
      await raiseVersion(tx);
      const keyring = await Keyring.load(tx, this.config.masterKey);
      // The tenant reads this, so it has no address of the operator's.
      const asOperator = workAs(tx, keyring, null, { name: 'operator' });
      await work(asOperator, await manager.findOneByOrFail(Tenant, { id }));
      return this.viewOf(tx);
    });
  }

  private async inTenant<T>(slug: string, work: (tx: TenantTransaction) => Promise<T>): Promise<T> {
    const [tenant] = await tenantVersions(this.database, [slug]);
    return this.database.forTenant(found(tenant, 'tenant').id, work);
  }

  private async viewOf(tx: TenantTransaction): Promise<TenantUsage> {
    return {
      ...tenantView(await tx.manager.findOneByOrFail(Tenant, { id: tx.tenantId }), this.config),
      defaults: { rate: this.config.tenantRate.text, ...DEFAULT_COUNTS },
      usage: await usageOf(tx),
    };
  }
}

/** Only numbers: no name of a tool, server or person leaves the tenant. */
async function usageOf(tx: TenantTransaction): Promise<TenantUsage['usage']> {
  const hours = await readSeries(tx, periodUpTo('24h', new Date()));
  const sum = (decision: 'allowed' | 'refused' | 'held'): number =>
    hours.reduce((total, hour) => total + hour[decision], 0);
  return {
    servers: await countOf(tx, 'servers'),
    tools: await countOf(tx, 'tools'),
    agents: await countOf(tx, 'agents'),
    members: await countOf(tx, 'members'),
    events: (await tx.manager.findOneBy(AuditHead, { tenantId: tx.tenantId }))?.seq ?? 0,
    last24h: { allowed: sum('allowed'), refused: sum('refused'), held: sum('held') },
  };
}
