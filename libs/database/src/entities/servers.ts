import { Column, Entity, PrimaryColumn, Unique } from 'typeorm';
import type { Finding } from '#libs/detectors';
import type { Annotations } from '#libs/policy';
import { BelongsToTenant, DeletedWith, OfTenant, TenantRow } from './tenant.js';

export interface ServerSettings {
  /** How long a request may go without an answer or progress. */
  readonly timeout: string;
  readonly sampling?: boolean;
  readonly roots?: boolean;
  /** What arguments that do not fit the tool's schema lead to. */
  readonly validation?: 'enforce' | 'warn';
  /** With `keep`, a tool whose text alone has changed stays in use, with its accepted text. */
  readonly onTextChange?: 'refuse' | 'keep';
}

export interface ServerHealth {
  readonly status: 'healthy' | 'failing';
  readonly checkedAt: string;
  readonly lastError: string;
  readonly lastErrorAt: string;
  /** Of the last probe, such as the tools that it left out. */
  readonly warnings: readonly string[];
  /** The fingerprints of those whose expiry was recorded. */
  readonly announcedCertificates: readonly string[];
}

@Entity('servers')
@BelongsToTenant('servers_tenant')
@Unique('servers_name', ['tenantId', 'name'])
export class Server extends TenantRow {
  @Column('text') name!: string;
  @Column('boolean') enabled!: boolean;
  @Column('jsonb') settings!: ServerSettings;
  /** Where the server is and its credentials, encrypted: a URL can be a secret too. */
  @Column('bytea') sealedTarget!: Buffer;
  /** What the server says of itself, as JSON text: `jsonb` would refuse a NUL. */
  @Column('text') profile!: string;
  @Column('jsonb', { default: {} }) health!: Partial<ServerHealth>;
  @Column('timestamptz', { default: () => 'now()' }) recheckedAt!: Date;
}

abstract class ServerRow extends OfTenant {
  @PrimaryColumn('uuid') serverId!: string;
}

const BelongsToServer = (name: string): ClassDecorator =>
  DeletedWith(() => Server, 'serverId', name);

abstract class DefinitionRow extends ServerRow {
  @PrimaryColumn('text') name!: string;
  /** The server's own JSON text. */
  @Column('text') definition!: string;
  @Column('text') digest!: string;
  /** How many times in a row its text has changed, and nothing else. */
  @Column('integer', { default: 0 }) textChanges!: number;
  /** It was first offered to a caller's session, so others may lack it. Null while that is not known. */
  @Column('boolean', { nullable: true }) dynamic!: boolean | null;
}

@Entity('tools')
@BelongsToServer('tools_server')
export class Tool extends DefinitionRow {
  @Column('integer') position!: number;
  @Column('jsonb') overrides!: Partial<Annotations>;
  /** False if the last refresh or recheck did not find it. */
  @Column('boolean', { default: true }) listed!: boolean;
}

/** A definition that a server offers and no admin has accepted. Its tool is refused meanwhile, unless it fits the pin. */
@Entity('tool_changes')
@BelongsToServer('tool_changes_server')
export class ToolChange extends DefinitionRow {
  @Column('timestamptz') noticedAt!: Date;
  /** Any of them makes it `flagged`. */
  @Column('jsonb', { default: [] }) findings!: Finding[];
}

/** A recent line of a stdio server's stderr, without secrets. */
@Entity('server_log')
@BelongsToServer('server_log_server')
export class ServerLogLine extends ServerRow {
  @PrimaryColumn('bigint') position!: number;
  @Column('timestamptz') time!: Date;
  @Column('text') text!: string;
}
