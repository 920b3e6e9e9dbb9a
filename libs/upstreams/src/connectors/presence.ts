import { v7 as uuid } from 'uuid';
import { recorderOf } from '#libs/audit';
import {
  ConnectorSocket,
  type Connector,
  type Database,
  type TenantTransaction,
} from '#libs/database';
import { Keyring } from '#libs/keyring';
import type { MasterKey } from '#libs/platform/config';
import { throttledLogger, type Logger } from '#libs/platform/log';
import { HEARTBEAT_MS, noteSeen } from './status.js';

type Greeting = Pick<ConnectorSocket, 'instance' | 'version' | 'address'>;

export interface OpenSocket extends Greeting, Pick<ConnectorSocket, 'tenantId' | 'tokenId'> {
  readonly connector: Pick<Connector, 'id' | 'name'>;
  readonly origins: readonly string[];
}

type Row = Omit<ConnectorSocket, 'seenAt'>;

/** These texts come from the connector, and a text column takes no NUL. */
const storable = (text: string): string => text.slice(0, 300).replace(/[\p{Cc}\p{Cs}]/gu, ' ');

/** Keeps a proxy's open sockets in the database, where the API and the worker see them. */
export class ConnectorPresence {
  private readonly open = new Set<Row>();
  /** One write at a time, so that a heartbeat cannot bring back a socket that has closed. */
  private writing: Promise<unknown> = Promise.resolve();
  private isBeating = false;
  private readonly timer = setInterval(() => void this.beat(), HEARTBEAT_MS).unref();
  private readonly logError: (error: unknown) => void;

  constructor(
    private readonly database: Database,
    private readonly masterKey: MasterKey,
    log: Logger,
  ) {
    this.logError = throttledLogger(log, "connectors' status cannot be saved");
  }

  /**
   * Records a new socket, and resolves to the function to call when it has closed. If it rejects,
   * nothing was recorded, and the socket must get no calls.
   */
  async add({ tenantId, connector, tokenId, ...said }: OpenSocket): Promise<() => void> {
    const facts = {
      tokenId,
      instance: storable(said.instance),
      version: storable(said.version),
      origins: said.origins.map(storable),
      address: storable(said.address),
    };
    const { id: connectorId, name } = connector;
    const row = { tenantId, id: uuid(), createdAt: new Date(), connectorId, ...facts };
    await this.database.forTenant(tenantId, async (tx) => {
      if ((await confirm(tx, [row])) === 0) throw new Error(`The connector ${name} was removed.`);
      const record = recorderOf(tx, await Keyring.load(tx, this.masterKey), null);
      await record('connector.connected', { connector: { id: connectorId, name }, ...facts });
    });
    this.open.add(row);
    return () => this.remove(row);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    for (const row of this.open) this.remove(row);
    await this.writing;
  }

  private remove(row: Row): void {
    if (!this.open.delete(row)) return;
    const { tenantId, id } = row;
    void this.write(tenantId, ({ manager }) => manager.delete(ConnectorSocket, { tenantId, id }));
  }

  private async beat(): Promise<void> {
    if (this.isBeating) return;
    this.isBeating = true;
    const byTenant = new Map<string, Row[]>();
    for (const row of this.open)
      byTenant.set(row.tenantId, [...(byTenant.get(row.tenantId) ?? []), row]);
    for (const [tenantId, rows] of byTenant) {
      const stillOpen = (): Row[] => rows.filter((row) => this.open.has(row));
      await this.write(tenantId, (tx) => confirm(tx, stillOpen()));
    }
    this.isBeating = false;
  }

  private write(
    tenantId: string,
    work: (tx: TenantTransaction) => Promise<unknown>,
  ): Promise<unknown> {
    this.writing = this.writing
      .then(() => this.database.forTenant(tenantId, work))
      .catch(this.logError);
    return this.writing;
  }
}

/** Gives the number of those whose connector still exists. A row may be missing after an outage. */
async function confirm(tx: TenantTransaction, rows: readonly Row[]): Promise<number> {
  const existing = await noteSeen(
    tx,
    rows.map(({ connectorId }) => connectorId),
  );
  const kept = rows.filter(({ connectorId }) => existing.has(connectorId));
  if (kept.length === 0) return 0;
  await tx.manager
    .createQueryBuilder()
    .insert()
    .into(ConnectorSocket)
    .values(kept.map((row) => ({ ...row, seenAt: () => 'now()' })))
    .orUpdate(['seen_at'], ['tenant_id', 'id'])
    .updateEntity(false)
    .execute();
  return kept.length;
}
