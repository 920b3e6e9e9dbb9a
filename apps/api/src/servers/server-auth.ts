import { Inject, Injectable } from '@nestjs/common';
import {
  Accounts,
  SetUpFailed,
  setUpAuth,
  TokenService,
  TokenUnavailable,
  type UpstreamAuth,
} from '#libs/upstreams/accounts';
import type { Config } from '#libs/platform/config';
import { EgressRefused, literalRefusal } from '#libs/platform/egress';
import { parseHost } from '#libs/mcp/sandbox';
import { addressesOf } from '#libs/auth/logins';
import { isCommand, type Target } from '#libs/upstreams/servers';
import { CONFIG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { requireConnector } from '../connectors/connector-views.js';
import { connectorAdvice } from '../http/allowed-address.js';
import { invalidField, Problem } from '../http/problem.js';
import { TenantStore } from '../store/tenant-store.js';
import { retarget, whyMoved, type Retargeted } from './retarget.js';
import type { TargetFields } from './target.schemas.js';

/** Completes a server's target with its provider and client, which may take the network. */
@Injectable()
export class ServerAuth {
  constructor(
    private readonly accounts: Accounts,
    private readonly store: TenantStore,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async retarget(
    actor: Actor,
    name: string,
    current: Target | undefined,
    body: TargetFields,
  ): Promise<Retargeted> {
    const { target, warnings } = retarget(current, body);
    const before = current && !isCommand(current) ? current : undefined;
    if (isCommand(target))
      return { target, warnings: [...warnings, ...this.closedHosts(body.sandbox?.hosts)] };
    const { connector } = body;
    if (connector) await this.store.read(actor, (tx) => requireConnector(tx, connector));
    if (body.auth === null) return { target, warnings };
    const settings = body.auth ?? before?.auth?.settings;
    if (!settings) return { target, warnings };
    const moved = before && whyMoved(before, target);
    if (!body.auth && moved)
      return { target, warnings: [...warnings, `auth was dropped, as ${moved}`] };

    if (Object.keys(target.headers).some((header) => header.toLowerCase() === 'authorization'))
      throw invalidField('headers', 'must not hold Authorization, which auth sets');
    if (!body.auth && before?.url === target.url)
      return {
        target: { ...target, auth: before.auth && { ...before.auth, tls: target.tls } },
        warnings,
      };
    const addresses = addressesOf(this.config, actor.slug);
    const wanted = { name, target, settings, addresses, before: moved ? undefined : before };
    const route = this.accounts.routes.finder(actor.tenantId, target);
    const advice = target.connector && " A private provider must be in the connector's --allow.";
    const auth = await setUpAuth(route, wanted).catch((error: unknown) => explain(error, advice));
    return { target: { ...target, auth }, warnings };
  }

  /** A provider gives its default scopes only while none is named, so they must be named beside a new one. */
  async scopesInUse(auth: UpstreamAuth): Promise<readonly string[]> {
    if (auth.scopes.length > 0 || auth.settings.type !== 'client_credentials') return auth.scopes;
    const service = new TokenService(auth, this.accounts.egressFor(auth));
    return (await service.clientCredentials().catch(explain)).defaultScopes ?? [];
  }

  /** A name is judged only when the server connects to it. */
  private closedHosts(hosts: readonly string[] = []): string[] {
    return hosts.flatMap((entry) => {
      const refusal = literalRefusal(parseHost(entry).host, this.config.egressAllow);
      return refusal ? [`the host ${entry} will be refused, as ${refusal.reason}`] : [];
    });
  }
}

function explain(error: unknown, advice = ''): never {
  if (!(error instanceof SetUpFailed || error instanceof TokenUnavailable)) throw error;
  throw error.cause instanceof EgressRefused
    ? new Problem(
        'address_not_allowed',
        `${error.cause.message}.${advice || connectorAdvice(error.cause.reason)}`,
      )
    : new Problem(
        'auth_set_up_failed',
        `The server's auth cannot be set up: ${error.message}.${advice}`,
      );
}
