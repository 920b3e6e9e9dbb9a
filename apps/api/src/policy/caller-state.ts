import { Inject, Injectable } from '@nestjs/common';
import { bindingOf } from '#libs/approvals';
import { fingerprintText } from '#libs/base/json';
import { parseRate } from '#libs/base/units';
import {
  accountRefusal,
  overRequestLimit,
  peekFromApi,
  readStoredState,
  requestWindows,
} from '#libs/check-state';
import { LoginProvider, Server, Tenant } from '#libs/database';
import { CONFIG, STATE } from '#libs/nest';
import type { Config } from '#libs/platform/config';
import type { SharedState } from '#libs/platform/state';
import {
  fullWindowOf,
  type CheckInput,
  type Refusal,
  type State,
  type StateQuery,
} from '#libs/policy/engine';
import { readAccount } from '#libs/upstreams/accounts';
import { authOf, openTarget } from '#libs/upstreams/servers';
import type { Actor } from '../access/actor.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import { lastAddressOf } from './known-caller.js';

interface Found {
  readonly state: State;
  /** The limit on requests that would turn the call away before any check. */
  readonly overLimit: Refusal | undefined;
  /** False if short windows are left out, being in the memory of another process. */
  readonly isWhole: boolean;
}

const METHODS: Record<string, string> = { tool: 'tools/call', prompt: 'prompts/get' };

/** Reads what the proxy would find of a caller's state. It locks, reserves and changes nothing. */
@Injectable()
export class CallerState {
  constructor(
    private readonly store: TenantStore,
    @Inject(STATE) private readonly shared: SharedState,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async read(actor: Actor, input: CheckInput, ofChecks: readonly StateQuery[]): Promise<Found> {
    const { caller, tool, argumentsText } = input.call;
    const fingerprint = fingerprintText(`[${argumentsText},null]`);
    const { requests, queries, stored } = await this.store.withKeys(actor, async (tx) => {
      const { manager, tenantId } = tx;
      const tenant = await manager.findOneByOrFail(Tenant, { id: tenantId });
      const server =
        input.host && (await manager.findOneBy(Server, { tenantId, name: tool.server }));
      const requests = requestWindows(caller.id, await lastAddressOf(tx, caller.id), {
        perCaller: input.policy.perCaller,
        quota: parseRate(tenant.quotas.rate ?? ''),
        byDefault: this.config.tenantRate,
      });
      const queries = [{ kind: 'windows', windows: requests } as const, ...ofChecks];
      const method = METHODS[tool.kind ?? 'tool'] ?? 'resources/read';
      const asked = { method, serverId: server?.id, name: tool.name, digest: input.pin?.digest };
      const owner = { callerId: caller.id, binding: bindingOf(asked, fingerprint) };
      const { state } = await readStoredState(tx, owner, queries, { lock: false });
      const needsAccount = server && queries.some(({ kind }) => kind === 'account');
      const refusal = needsAccount ? await this.account(tx, tenant, server, caller.id) : undefined;
      return { requests, queries, stored: { ...state, accountRefusal: refusal } };
    });

    const short = await Promise.all(
      queries
        .filter((query) => query.kind === 'windows')
        .map(({ windows }) => peekFromApi(this.shared, actor.tenantId, windows)),
    );
    const full = short.filter((found) => typeof found === 'object');
    const state = { ...stored, fullWindows: [...full, ...(stored.fullWindows ?? [])] };
    const exceeded = fullWindowOf(requests, state);
    const overLimit = exceeded && overRequestLimit(exceeded);
    return { state, overLimit, isWhole: !short.includes('unknown') };
  }

  /** By what is stored: no provider is asked whether the account still works. */
  private async account(
    tx: Work,
    { slug }: Tenant,
    server: Server,
    callerId: string,
  ): Promise<Refusal | undefined> {
    const binding = authOf(openTarget(tx.keyring, server))?.binding ?? '';
    try {
      const place = { serverId: server.id, binding, holderId: callerId };
      await readAccount(tx, { place, linked: true });
      return undefined;
    } catch (error) {
      const loginProvider = await tx.manager.findOneBy(LoginProvider, { tenantId: tx.tenantId });
      const tenant = { slug, loginProvider };
      const refusal = accountRefusal(
        { config: this.config, tenant, callerId, server: server.name },
        error,
      );
      if (!refusal) throw error;
      return refusal;
    }
  }
}
