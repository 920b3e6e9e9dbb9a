import {
  createParamDecorator,
  Inject,
  Injectable,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import type { Request } from 'express';
import { bearerToken, hashApiKey } from '#libs/auth/identity';
import { Database, lockTenant, ScimToken, Tenant, type TenantTransaction } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { CONFIG } from '#libs/nest';
import type { Config } from '#libs/platform/config';
import { RefusalLog } from '../access/refusal-log.js';
import { refuseIfSuspended } from '../access/suspension.js';
import { Problem } from '../http/problem.js';
import { remoteAddressOf } from '../http/remote-address.js';
import { TenantLookup } from '../sessions/tenant-lookup.js';
import { workAs, type Work } from '../store/tenant-store.js';

/** The identity provider behind a request. */
export interface ScimClient {
  readonly tenantId: string;
  readonly tokenId: string;
  readonly address: string;
  /** The tenant's SCIM URL. */
  readonly base: string;
}

export type ScimRequest = Request & { scimClient?: ScimClient };

export const CurrentClient = createParamDecorator(
  (_data: unknown, context: ExecutionContext) =>
    context.switchToHttp().getRequest<ScimRequest>().scimClient,
);

export const SCIM_ACTOR = 'SCIM provisioning';

const NOTE_USE_EVERY_MS = 60_000;

const noToken = (): Problem =>
  new Problem('unauthenticated', "Send one of this tenant's SCIM tokens as Authorization: Bearer.");

/** Lets in the tenant's SCIM tokens, and runs their work. No other credential opens these routes. */
@Injectable()
export class ScimAccess implements CanActivate {
  constructor(
    private readonly database: Database,
    private readonly tenants: TenantLookup,
    private readonly refusals: RefusalLog,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<ScimRequest>();
    const [slug, address] = [String(request.params.slug), remoteAddressOf(request)];
    const text = bearerToken(request.headers.authorization);
    const tenant = await this.tenants.find(slug);
    const token = tenant && text && (await this.use(tenant.id, text));
    if (!token) {
      await this.refusals.add(slug, {
        type: 'auth.failed',
        actor: null,
        code: 'unauthenticated',
        address,
        subject: 'SCIM',
        detail: { route: 'SCIM' },
      });
      throw noToken();
    }
    const base = tenant.addresses.scim;
    request.scimClient = { tenantId: tenant.id, tokenId: token.id, address, base };
    return true;
  }

  read<T>({ tenantId }: ScimClient, work: (tx: TenantTransaction) => Promise<T>): Promise<T> {
    return this.database.forTenant(tenantId, work);
  }

  /** In one order with the tenant's changes. The work raises the version only if a proxy must know. */
  change<T>(client: ScimClient, work: (tx: Work) => Promise<T>): Promise<T> {
    const { tenantId, tokenId: id, address } = client;
    return this.read(client, async (tx) => {
      await lockTenant(tx);
      // It may have been revoked while the body came.
      if (!(await tx.manager.existsBy(ScimToken, { tenantId, id }))) throw noToken();
      refuseIfSuspended(await tx.manager.findOneByOrFail(Tenant, { id: tenantId }));
      const keyring = await Keyring.load(tx, this.config.masterKey);
      return work(workAs(tx, keyring, id, { id, name: SCIM_ACTOR, address }));
    });
  }

  private use(tenantId: string, text: string): Promise<ScimToken | null> {
    return this.database.forTenant(tenantId, async ({ manager }) => {
      const token = await manager.findOneBy(ScimToken, { tenantId, hash: hashApiKey(text) });
      const now = new Date();
      if (token && Math.abs(now.getTime() - Number(token.lastUsedAt)) > NOTE_USE_EVERY_MS)
        await manager.update(ScimToken, { tenantId, id: token.id }, { lastUsedAt: now });
      return token;
    });
  }
}
