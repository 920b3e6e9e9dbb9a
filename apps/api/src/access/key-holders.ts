import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { ApiKey, Database, Member, Tenant } from '#libs/database';
import { hashApiKey, isUsable, KeyUses, tenantOfApiKey } from '#libs/auth/identity';
import type { Logger } from '#libs/platform/log';
import { LOG } from '#libs/nest';

export interface KeyHolder {
  readonly tenant: Tenant;
  readonly key: ApiKey;
  /** Null for an agent's key. */
  readonly member: Member | null;
}

/** Who holds an API key that still works. */
@Injectable()
export class KeyHolders implements OnApplicationShutdown {
  private readonly uses: KeyUses;

  constructor(
    private readonly database: Database,
    @Inject(LOG) log: Logger,
  ) {
    this.uses = new KeyUses(database, log);
  }

  async ofText(text: string): Promise<KeyHolder | undefined> {
    const tenantId = tenantOfApiKey(text);
    return tenantId ? this.find(tenantId, { hash: hashApiKey(text) }) : undefined;
  }

  find(tenantId: string, where: { hash: Buffer } | { id: string }): Promise<KeyHolder | undefined> {
    return this.database.forTenant(tenantId, async ({ manager }) => {
      const key = await manager.findOneBy(ApiKey, { tenantId, ...where });
      if (!key || !isUsable(key)) return undefined;
      this.uses.note(tenantId, key.id);
      return {
        key,
        tenant: await manager.findOneByOrFail(Tenant, { id: tenantId }),
        member: key.memberId
          ? await manager.findOneBy(Member, { tenantId, id: key.memberId })
          : null,
      };
    });
  }

  onApplicationShutdown(): Promise<void> {
    return this.uses.flush();
  }
}
