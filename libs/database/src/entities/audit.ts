import { Column, Entity, Generated, Index, PrimaryColumn, Unique } from 'typeorm';
import { OfTenant } from './tenant.js';

@Entity('audit_intake')
export class IntakeRow extends OfTenant {
  @PrimaryColumn('bigint') @Generated('increment') position!: number;
  @Column('uuid') id!: string;
  @Column('uuid') keyId!: string;
  @Column('bytea') body!: Buffer;
  @Column('bytea') mac!: Buffer;
}

@Entity('audit_heads')
export class AuditHead extends OfTenant {
  @Column('bigint') seq!: number;
  @Column('bytea') hash!: Buffer;
  @Column('uuid') keyId!: string;
  @Column('bytea') mac!: Buffer;
}

/** The columns before `record` repeat parts of it for search; verification compares them. */
@Entity('audit_log')
@Unique('audit_log_id', ['tenantId', 'id'])
@Index('audit_log_type', ['tenantId', 'type', 'seq'])
@Index('audit_log_actor', ['tenantId', 'actorId', 'seq'])
@Index('audit_log_outcome', ['tenantId', 'outcome', 'seq'])
@Index('audit_log_time', { synchronize: false })
export class AuditLogRow extends OfTenant {
  @PrimaryColumn('bigint') seq!: number;
  @Column('uuid') id!: string;
  @Column('timestamptz') time!: Date;
  @Column('text') type!: string;
  @Column('text', { nullable: true }) actorId!: string | null;
  @Column('text') outcome!: string;
  @Column('bytea') record!: Buffer;
  @Column('bytea') hash!: Buffer;
  @Column('bytea') mac!: Buffer;
}

/** The columns after `detail` repeat parts of it for search; verification compares them. */
@Entity('audit_details')
@Index('audit_details_call', ['tenantId', 'callId'])
@Index('audit_details_session', ['tenantId', 'session', 'seq'])
@Index('audit_details_tool', ['tenantId', 'tool', 'seq'])
export class AuditDetailRow extends OfTenant {
  @PrimaryColumn('bigint') seq!: number;
  @Column('bytea') salt!: Buffer;
  @Column('bytea') detail!: Buffer;
  @Column('text', { nullable: true }) callId!: string | null;
  @Column('text', { nullable: true }) session!: string | null;
  @Column('text', { nullable: true }) tool!: string | null;
}

/** A copy of each is kept outside the database. */
@Entity('audit_checkpoints')
@Index('audit_checkpoints_unpublished', ['tenantId'], { where: 'NOT published' })
export class CheckpointRow extends OfTenant {
  @PrimaryColumn('bigint') seq!: number;
  @PrimaryColumn('timestamptz') time!: Date;
  @Column('bytea') hash!: Buffer;
  /** The signer's fingerprint. */
  @Column('text') key!: string;
  @Column('text') signature!: string;
  @Column('boolean') published!: boolean;
}
