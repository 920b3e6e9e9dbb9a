import { Column, Entity, Unique } from 'typeorm';
import { BelongsToTenant, DeletedWith, TenantRow } from './tenant.js';

/** A name under which processes beside private servers dial in. */
@Entity('connectors')
@BelongsToTenant('connectors_tenant')
@Unique('connectors_name', ['tenantId', 'name'])
export class Connector extends TenantRow {
  @Column('text') name!: string;
  /** Null before the first socket, and once the loss of the last one has been recorded. */
  @Column('timestamptz', { nullable: true }) connectedSince!: Date | null;
  @Column('timestamptz', { nullable: true }) lastSeenAt!: Date | null;
}

/** Revoking a token deletes its row. */
@Entity('connector_tokens')
@DeletedWith(() => Connector, 'connectorId', 'connector_tokens_connector')
export class ConnectorToken extends TenantRow {
  @Column('uuid') connectorId!: string;
  @Column('bytea') hash!: Buffer;
  /** Set when it is replaced. */
  @Column('timestamptz', { nullable: true }) expiresAt!: Date | null;
}

/** A WebSocket at some proxy. A killed proxy leaves its rows behind, so only `seenAt` shows that it is open. */
@Entity('connector_sockets')
@DeletedWith(() => Connector, 'connectorId', 'connector_sockets_connector')
export class ConnectorSocket extends TenantRow {
  @Column('uuid') connectorId!: string;
  @Column('uuid') tokenId!: string;
  /** Names the process, and stays the same when that reconnects. */
  @Column('text') instance!: string;
  @Column('text') version!: string;
  /** Its own `--allow`. */
  @Column('text', { array: true }) origins!: string[];
  @Column('text') address!: string;
  @Column('timestamptz') seenAt!: Date;
}
