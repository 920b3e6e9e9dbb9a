import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Request } from 'express';
import { RefusalCoalescer, GroupCommit, type CoalescedEvent } from '#libs/audit';
import { Database, Tenant } from '#libs/database';
import { tenantOfApiKey } from '#libs/auth/identity';
import type { Logger } from '#libs/platform/log';
import { LOG } from '#libs/nest';
import { remoteAddressOf } from '../http/remote-address.js';
import { TenantLookup } from '../sessions/tenant-lookup.js';

/** Puts the API's 401s and 403s in the chain of the tenant that they were aimed at. */
@Injectable()
export class RefusalLog implements OnApplicationShutdown {
  private readonly commit: GroupCommit;
  private readonly folder = new RefusalCoalescer((keyring, event) =>
    this.commit.commitSoon(keyring, event),
  );

  constructor(
    private readonly database: Database,
    private readonly tenants: TenantLookup,
    @Inject(LOG) log: Logger,
  ) {
    this.commit = new GroupCommit(database, log);
  }

  async add(slug: string, event: CoalescedEvent): Promise<void> {
    const tenant = await this.tenants.find(slug);
    if (tenant)
      this.folder.add(tenant.keyring, { ...event, detail: { app: 'api', ...event.detail } });
  }

  /** For a route without a slug, where only the key says which tenant was meant. */
  async badKey(request: Request, key: string): Promise<void> {
    const id = tenantOfApiKey(key);
    if (!id) return;
    const tenant = await this.database.forTenant(id, ({ manager }) =>
      manager.findOneBy(Tenant, { id }),
    );
    if (!tenant) return;
    const address = remoteAddressOf(request);
    await this.add(tenant.slug, {
      type: 'auth.failed',
      actor: null,
      code: 'unauthenticated',
      address,
    });
  }

  forbidden(
    request: Request,
    actor: string | null,
    slug = String(request.params.slug),
  ): Promise<void> {
    const route = `${request.method} ${(request.route as { path: string }).path}`;
    const address = remoteAddressOf(request);
    return this.add(slug, {
      type: 'request.refused',
      actor,
      code: 'forbidden',
      address,
      subject: route,
      detail: { route },
    });
  }

  async onApplicationShutdown(): Promise<void> {
    this.folder.close();
    await this.commit.close();
  }
}
