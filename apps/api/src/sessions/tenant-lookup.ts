import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Config } from '#libs/platform/config';
import { Database, LoginProvider, Tenant, tenantVersions } from '#libs/database';
import { Egress } from '#libs/platform/egress';
import { Keyring } from '#libs/keyring';
import { addressesOf, Logins, type Addresses, type LoginTenant } from '#libs/auth/logins';
import { CONFIG } from '#libs/nest';
import type { ShownTenant } from '../tenants/tenants.schemas.js';

export interface RequestTenant extends LoginTenant, Readonly<ShownTenant> {
  readonly version: number;
  readonly addresses: Addresses;
}

/** Tenants as those see them who have not signed in yet. */
@Injectable()
export class TenantLookup implements OnApplicationShutdown {
  readonly egress: Egress;
  readonly logins: Logins;
  private readonly known = new LRUCache<string, RequestTenant>({ max: 1000 });

  constructor(
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
  ) {
    this.egress = new Egress(config);
    this.logins = new Logins(database, this.egress);
  }

  /** With every change that was committed before this call. */
  async find(slug: string): Promise<RequestTenant | undefined> {
    const [current] = await tenantVersions(this.database, [slug]);
    if (!current) return undefined;
    const cached = this.known.get(current.id);
    if (cached?.version === current.version) return cached;

    const tenant = await this.database.forTenant(current.id, async (tx) => ({
      ...(await tx.manager.findOneByOrFail(Tenant, { id: current.id })),
      keyring: await Keyring.load(tx, this.config.masterKey),
      loginProvider: await tx.manager.findOneBy(LoginProvider, { tenantId: current.id }),
      addresses: addressesOf(this.config, slug),
    }));
    this.known.set(tenant.id, tenant);
    return tenant;
  }

  onApplicationShutdown(): Promise<void> {
    return this.egress.close();
  }
}
