import { lookup } from 'node:dns/promises';
import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Allowance, NeededFolder } from '#libs/mcp/sandbox';
import { CONFIG } from '#libs/nest';
import { withoutBrackets, type Config } from '#libs/platform/config';
import {
  EgressRefused,
  endpointOf,
  guardedRoute,
  literalRefusal,
  ProxyFailure,
} from '#libs/platform/egress';
import { Dialer, isCommand, openTarget, type Target } from '#libs/upstreams/servers';
import type { Actor } from '../access/actor.js';
import { presenceOf, requireConnector } from '../connectors/connector-views.js';
import { connectorAdvice } from '../http/allowed-address.js';
import { invalidRequest, Problem } from '../http/problem.js';
import { newRow } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import type { CheckedServers, CheckServers } from './check.schemas.js';
import { retarget } from './retarget.js';
import { checkRoom, serverByName } from './server-by-name.js';
import { AddServer, EditServer } from './servers.schemas.js';

interface Fault {
  readonly message: string;
  readonly allowance?: Allowance;
  readonly folder?: NeededFolder;
}

const Edit = z.strictObject({ name: AddServer.shape.name, edit: EditServer });

const asSentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** The checks of a registration or an edit, up to where it would download, start or contact the server. */
@Injectable()
export class CheckService {
  constructor(
    private readonly store: TenantStore,
    private readonly dialer: Dialer,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async check(actor: Actor, { servers }: CheckServers): Promise<CheckedServers> {
    const passed: string[] = [];
    const items: CheckedServers['items'] = [];
    const operator = new Map<string, Set<string>>();
    const folders = new Map<string, boolean>();
    for (const given of servers) {
      const isEdit = 'edit' in given;
      const found = isEdit ? this.ofEdit(actor, given) : this.ofNew(actor, given, passed);
      const faults = await found.catch((error: unknown): Fault[] => {
        if (!(error instanceof Problem)) throw error;
        return [{ message: error.message.replace(/\.?$/, '.') }];
      });
      if (faults.length === 0 && !isEdit) passed.push(String(given.name));
      items.push({ faults: faults.map(({ message }) => message) });
      for (const { variable, value } of faults.flatMap(({ allowance }) => allowance ?? []))
        operator.set(variable, (operator.get(variable) ?? new Set<string>()).add(value));
      for (const { path, writable } of faults.flatMap(({ folder }) => folder ?? []))
        folders.set(path, writable || folders.get(path) === true);
    }
    return {
      items,
      operator: [...operator].map(([variable, values]) => ({ variable, values: [...values] })),
      folders: [...folders].map(([path, writable]) => ({ path, writable })),
    };
  }

  private async ofNew(actor: Actor, given: unknown, before: readonly string[]): Promise<Fault[]> {
    const { data: body, error } = AddServer.safeParse(given);
    if (error) throw invalidRequest(error.issues);
    await this.store.read(actor, (tx) => checkRoom(tx, body.name, before));
    return this.faultsOf(actor, retarget(undefined, body).target);
  }

  private async ofEdit(actor: Actor, given: unknown): Promise<Fault[]> {
    const { data, error } = Edit.safeParse(given);
    if (error) throw invalidRequest(error.issues);
    const current = await this.store.withKeys(actor, async (tx) =>
      openTarget(tx.keyring, await serverByName(tx, data.name)),
    );
    return this.faultsOf(actor, retarget(current, data.edit).target);
  }

  private async faultsOf(actor: Actor, target: Target): Promise<Fault[]> {
    if (!isCommand(target)) {
      const url = new URL(target.url);
      return target.connector
        ? this.connectorFaults(actor, target.connector, url.origin)
        : this.addressFaults(url);
    }
    // As a registration that fails, it claims its folders and gives them up.
    const { tenantId, id: serverId } = newRow(actor);
    const refusals = await this.dialer.sandbox
      .review({ ...target, owner: { tenantId, serverId } })
      .finally(() => this.dialer.mounts.settle(tenantId, serverId));
    return refusals.map(({ message, allowance, folder }) => ({
      message: asSentence(message),
      allowance,
      folder,
    }));
  }

  /** The name and the address belong to the connector's network, so neither is judged here. */
  private async connectorFaults(actor: Actor, name: string, origin: string): Promise<Fault[]> {
    const { instances } = await this.store.read(actor, async (tx) =>
      presenceOf(tx, await requireConnector(tx, name)),
    );
    if (instances.length === 0) return [{ message: `The connector ${name} is not connected.` }];
    if (instances.some(({ origins }) => origins.includes(origin))) return [];
    return [{ message: `The connector ${name} needs --allow ${origin}.` }];
  }

  private async addressFaults(url: URL): Promise<Fault[]> {
    const host = url.hostname;
    try {
      if ((await guardedRoute(endpointOf(url), this.config)).proxy) return [];
    } catch (error) {
      if (error instanceof ProxyFailure) return [{ message: asSentence(error.message) }];
      if (!(error instanceof EgressRefused)) throw error;
    }
    const bare = withoutBrackets(host);
    const found = await lookup(bare, { all: true }).catch(() => []);
    const [first] = found;
    if (!first) return [{ message: `The name ${host} cannot be found.` }];
    const refusals = found.map(({ address }) => literalRefusal(address, this.config.egressAllow));
    if (!refusals.every((refusal) => refusal)) return [];
    const reason = refusals[0]?.reason;
    // A tenant does not learn the private address behind a name.
    const range = `${bare}/${first.family === 6 ? 128 : 32}`;
    const value = first.address === bare ? range : `the range of ${host}`;
    return [
      {
        message: `Gatehouse may not connect to ${host}: ${reason}.${connectorAdvice(reason)}`,
        allowance: { variable: 'GATEHOUSE_EGRESS_ALLOW', value },
      },
    ];
  }
}
