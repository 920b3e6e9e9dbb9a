import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { OfTenant } from './tenant.js';

/** Sums of the chain's events, for the overview. No hash covers them. */
@Entity('audit_counts')
export class AuditCount extends OfTenant {
  /** The bucket's length in seconds. */
  @PrimaryColumn('integer') span!: number;
  @PrimaryColumn('text') kind!: 'all' | 'tool' | 'code' | 'limit';
  @PrimaryColumn('timestamptz') start!: Date;
  /** The tool or the code as a search key, or a limit's tool, rule and rate as JSON; empty for `all`. */
  @PrimaryColumn('text', { collation: 'C' }) name!: string;
  /** A call that waited has two decisions, and is one call. */
  @Column('bigint') calls!: number;
  @Column('bigint') allowed!: number;
  @Column('bigint') refused!: number;
  @Column('bigint') held!: number;
}

/** Only where an alert is: what it says is read from the chain. */
@Entity('audit_alerts')
@Index('audit_alerts_time', ['tenantId', 'time', 'seq'])
export class AuditAlert extends OfTenant {
  @PrimaryColumn('bigint') seq!: number;
  @Column('timestamptz') time!: Date;
}
