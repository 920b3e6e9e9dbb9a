import { Inject, Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { startChain } from '#libs/audit';
import type { Config } from '#libs/platform/config';
import { Database, isUniqueViolation, Member, Tenant, UNLINKED } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { readPolicy, STARTING_POLICY } from '#libs/policy';
import { CONFIG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { issueKey } from '../api-keys/issue-key.js';
import { Problem } from '../http/problem.js';
import { memberView } from '../members/members.schemas.js';
import { insertPolicy } from '../policy/policy-versions.js';
import { newRow } from '../store/rows.js';
import { workOf } from '../store/tenant-store.js';
import { tenantView, NewTenant, SignUp, TenantView } from './tenants.schemas.js';

@Injectable()
export class TenantsService {
  constructor(
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async signUp({ name, slug, ownerEmail }: SignUp, address: string): Promise<NewTenant> {
    const tenant = {
      id: uuid(),
      slug,
      name,
      version: 1,
      createdAt: new Date(),
      suspendedAt: null,
      suspensionReason: null,
      quotas: {},
    };
    try {
      return await this.database.forTenant(tenant.id, async (tx) => {
        await tx.manager.insert(Tenant, tenant);
        const keyring = await Keyring.create(tx, this.config.masterKey);
        await startChain(tx, keyring);
        const owner: Member = {
          ...newRow(tx),
          ...UNLINKED,
          email: ownerEmail,
          role: 'owner',
          groups: [],
        };
        await tx.manager.insert(Member, owner);
        const key = await issueKey(tx, { memberId: owner.id });

        const work = workOf(tx, keyring, { ...owner, slug, keyId: key.keyId, address });
        await work.record('tenant.created', { slug, name });
        await insertPolicy(work, {
          version: 1,
          source: STARTING_POLICY,
          document: readPolicy(STARTING_POLICY).json,
          authorId: owner.id,
        });
        return { ...tenantView(tenant, this.config), owner: memberView(owner), ...key };
      });
    } catch (error) {
      throw isUniqueViolation(error, 'tenants_slug')
        ? new Problem('already_exists', `The slug ${slug} is taken.`)
        : error;
    }
  }

  async get({ tenantId }: Actor): Promise<TenantView> {
    const tenant = await this.database.forTenant(tenantId, ({ manager }) =>
      manager.findOneByOrFail(Tenant, { id: tenantId }),
    );
    return tenantView(tenant, this.config);
  }
}
