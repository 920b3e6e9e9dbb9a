import { Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';

@Entity('installation')
export class Installation {
  @PrimaryColumn('integer') id!: number;
  /** Names the master key that wraps each new key. */
  @Column('bytea') masterKeyCheck!: Buffer;
  /** Set while some keys may still be wrapped with the one before it. */
  @Column('bytea', { nullable: true }) previousKeyCheck!: Buffer | null;
}

/** What the operator has set for one tenant. Null, or nothing, means the default. */
export interface Quotas {
  readonly rate?: string | null;
  readonly servers?: number | null;
  readonly tools?: number | null;
  readonly agents?: number | null;
  readonly members?: number | null;
}

@Entity('tenants')
@Unique('tenants_slug', ['slug'])
export class Tenant {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') slug!: string;
  @Column('text') name!: string;
  /** Raised by every change, so that a proxy can tell that its snapshot is stale. */
  @Column('integer') version!: number;
  @Column('integer', { default: 400 }) retentionDays!: number;
  /** The reason for it. */
  @Column('text', { nullable: true }) legalHold!: string | null;
  /** When retention was last applied. */
  @Column('timestamptz', { default: () => 'now()' }) tidiedAt!: Date;
  @Column('timestamptz', { nullable: true }) suspendedAt!: Date | null;
  @Column('text', { nullable: true }) suspensionReason!: string | null;
  @Column('jsonb', { default: {} }) quotas!: Quotas;
  @Column('timestamptz') createdAt!: Date;
}

/** A row of one tenant, whose id begins its primary key. */
export abstract class OfTenant {
  @PrimaryColumn('uuid') tenantId!: string;
}

/** One that has an id. Ids are UUIDv7, so their order is the order of creation. */
export abstract class TenantRow extends OfTenant {
  @PrimaryColumn('uuid') id!: string;
  @Column('timestamptz') createdAt!: Date;
}

export const BelongsToTenant = (name: string): ClassDecorator =>
  ForeignKey(() => Tenant, ['tenantId'], ['id'], { name });

/** `column` names a row of the same tenant, and this row is deleted with that one. */
export const DeletedWith = (
  owner: () => new () => TenantRow,
  column: string,
  name: string,
): ClassDecorator =>
  ForeignKey(owner, ['tenantId', column], ['tenantId', 'id'], { name, onDelete: 'CASCADE' });

/** `PURPOSES` in libs/keyring has the rules of each. */
export type KeyPurpose = 'audit' | 'checkpoint' | 'data' | 'token';

export const KEY_STATES = ['active', 'retiring', 'retired'] as const;

@Entity('tenant_keys')
@BelongsToTenant('tenant_keys_tenant')
@Index('tenant_keys_active', ['tenantId', 'purpose'], { unique: true, where: "state = 'active'" })
@Index('tenant_keys_due', ['dueAt'], { where: 'due_at IS NOT NULL' })
export class TenantKey extends TenantRow {
  @Column('text') purpose!: KeyPurpose;
  @Column('text') state!: (typeof KEY_STATES)[number];
  /** Null once it has been erased. */
  @Column('bytea', { nullable: true }) wrapped!: Buffer | null;
  /** A duration. Only the active key has one, and hands it to its successor. */
  @Column('text', { nullable: true }) rotateEvery!: string | null;
  /** When a worker next has to rotate it, or to take it a step towards retirement. */
  @Column('timestamptz', { nullable: true }) dueAt!: Date | null;
  @Column('timestamptz', { nullable: true }) replacedAt!: Date | null;
  /** The running time when it was replaced, from which its overlap is measured. */
  @Column('bigint', { default: 0 }) replacedRunningMs!: number;
  @Column('timestamptz', { nullable: true }) retiredAt!: Date | null;
}
