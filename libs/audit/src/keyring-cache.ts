import { LRUCache } from 'lru-cache';
import type { EntityManager } from 'typeorm';
import type { MasterKey } from '#libs/platform/config';
import { Keyring } from '#libs/keyring';
import { TENANTS_REMEMBERED } from './batch.js';

/** The ids of a tenant's active keys, as the database has them now. */
export interface ActiveKeys {
  readonly tenantId: string;
  readonly auditKey: string | null;
  readonly checkpointKey?: string | null;
}

/**
 * Audit and checkpoint keys are never erased, and each new one becomes the active one. So a keyring
 * has them all while its active ones are the database's, even after a restore that reuses the tenant's version.
 */
export class KeyringCache {
  private readonly keyrings = new LRUCache<string, Keyring>({ max: TENANTS_REMEMBERED });

  constructor(private readonly masterKey: MasterKey) {}

  /** For a batch's transaction. The keyring's other keys may be out of date. */
  async get(manager: EntityManager, active: ActiveKeys): Promise<Keyring> {
    const { tenantId, auditKey, checkpointKey } = active;
    const known = this.keyrings.get(tenantId);
    if (
      known?.find('audit', auditKey ?? '')?.active &&
      (checkpointKey === undefined || known.find('checkpoint', checkpointKey ?? '')?.active)
    )
      return known;
    await manager.query(`SELECT set_config('gatehouse.tenant', $1, true)`, [tenantId]);
    const keyring = await Keyring.load({ manager, tenantId }, this.masterKey);
    this.keyrings.set(tenantId, keyring);
    return keyring;
  }
}
