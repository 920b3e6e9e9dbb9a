import { Inject, Injectable } from '@nestjs/common';
import { In, Not } from 'typeorm';
import { addressesOf } from '#libs/auth/logins';
import { Connector, ConnectorToken, type TenantTransaction } from '#libs/database';
import { CONFIG } from '#libs/nest';
import { LIMITS, type Config } from '#libs/platform/config';
import { hashApiKey } from '#libs/auth/identity';
import { mintConnectorToken } from '#libs/upstreams/connectors';
import { routedServers } from '#libs/upstreams/servers';
import type { Actor } from '../access/actor.js';
import { endOf } from '../http/fields.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { found, Problem } from '../http/problem.js';
import { requireFewerThan } from '../store/quota.js';
import { keyOf, newRow } from '../store/rows.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import { connectorView, usableTokens } from './connector-views.js';
import type {
  AddConnector,
  ConnectorView,
  IssuedConnector,
  RotateConnector,
} from './connectors.schemas.js';

const recorded = ({ id, name }: Connector): Pick<Connector, 'id' | 'name'> => ({ id, name });

const find = async ({ manager, tenantId }: TenantTransaction, name: string): Promise<Connector> =>
  found(
    name.includes('\0') ? null : await manager.findOneBy(Connector, { tenantId, name }),
    'connector',
  );

@Injectable()
export class ConnectorsService {
  constructor(
    private readonly store: TenantStore,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  add(actor: Actor, { name }: AddConnector): Promise<IssuedConnector> {
    return this.store.change(actor, async (tx) => {
      if (await tx.manager.existsBy(Connector, { tenantId: tx.tenantId, name }))
        throw new Problem('already_exists', `There is already a connector named ${name}.`);
      await requireFewerThan(tx, LIMITS.connectorsPerTenant, Connector, 'connectors');
      const row = { ...newRow(tx), name, connectedSince: null, lastSeenAt: null };
      await tx.manager.insert(Connector, row);
      const { tokenId, token } = await issueToken(tx, row);
      await tx.record('connector.created', { connector: recorded(row), tokenId });
      return { ...(await this.view(tx, actor, row)), token };
    });
  }

  list(actor: Actor, query: ById): Promise<Page<ConnectorView>> {
    return this.store.withKeys(actor, async (tx) => {
      const routed = await routedServers(tx, tx.keyring);
      const url = this.urlOf(actor);
      return listRows(tx, Connector, query, (row) => connectorView(tx, row, routed, url));
    });
  }

  get(actor: Actor, name: string): Promise<ConnectorView> {
    return this.store.withKeys(actor, async (tx) => this.view(tx, actor, await find(tx, name)));
  }

  /** Every earlier token gets the overlap, so a second rotation cuts off no instance that missed the first. */
  rotate(actor: Actor, name: string, { overlap }: RotateConnector): Promise<IssuedConnector> {
    return this.store.change(actor, async (tx) => {
      const row = await find(tx, name);
      const old = await usableTokens(tx, row);
      const expiresAt = endOf(overlap);
      if (expiresAt && old.length >= LIMITS.tokensPerConnector)
        throw new Problem(
          'limit_reached',
          `A connector can have at most ${LIMITS.tokensPerConnector} working tokens. Wait for an overlap to end, or rotate with an overlap of 0s.`,
        );
      await dropTokens(tx, row, expiresAt ? old : []);
      for (const token of old)
        if (expiresAt && (!token.expiresAt || expiresAt < token.expiresAt))
          await tx.manager.update(ConnectorToken, keyOf(token), { expiresAt });
      const { tokenId, token } = await issueToken(tx, row);
      const replaces = old.map(({ id }) => id);
      await tx.record('connector.token_rotated', {
        connector: recorded(row),
        tokenId,
        replaces,
        overlap,
      });
      return { ...(await this.view(tx, actor, row)), token };
    });
  }

  revoke(actor: Actor, name: string): Promise<ConnectorView> {
    return this.store.change(actor, async (tx) => {
      const row = await find(tx, name);
      const tokenIds = (await usableTokens(tx, row)).map(({ id }) => id);
      await dropTokens(tx, row, []);
      if (tokenIds.length > 0)
        await tx.record('connector.revoked', { connector: recorded(row), tokenIds });
      return this.view(tx, actor, row);
    });
  }

  /** Were a server left with the name, the next connector to take it would get that server's credentials. */
  remove(actor: Actor, name: string): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const row = await find(tx, name);
      const { servers } = await this.view(tx, actor, row);
      if (servers.length > 0)
        throw new Problem(
          'conflict',
          `These servers are reached through ${name}: ${servers.join(', ')}. Move or remove them first. To cut the connector off now, revoke it.`,
        );
      await tx.manager.delete(Connector, keyOf(row));
      await tx.record('connector.removed', { connector: recorded(row) });
    });
  }

  private async view(tx: Work, actor: Actor, row: Connector): Promise<ConnectorView> {
    return connectorView(tx, row, await routedServers(tx, tx.keyring), this.urlOf(actor));
  }

  private urlOf({ slug }: Actor): string {
    return addressesOf(this.config, slug).proxy;
  }
}

async function issueToken(
  tx: TenantTransaction,
  { id: connectorId }: Connector,
): Promise<{ tokenId: string; token: string }> {
  const token = mintConnectorToken();
  const row = { ...newRow(tx), connectorId, hash: hashApiKey(token), expiresAt: null };
  await tx.manager.insert(ConnectorToken, row);
  return { tokenId: row.id, token };
}

async function dropTokens(
  { manager }: TenantTransaction,
  { tenantId, id: connectorId }: Connector,
  kept: readonly ConnectorToken[],
): Promise<void> {
  const id = Not(In(kept.map(({ id }) => id)));
  await manager.delete(ConnectorToken, { tenantId, connectorId, id });
}
