import { Column, Entity, Index, Unique } from 'typeorm';
import { BelongsToTenant, TenantRow } from './tenant.js';

@Entity('verifications')
@BelongsToTenant('verifications_tenant')
@Unique('verifications_day', ['tenantId', 'day', 'runningMs'])
@Index('verifications_latest', ['tenantId', 'runningMs', 'id'])
@Index('verifications_running', ['id'], { where: "status = 'running'" })
export class Verification extends TenantRow {
  /** The UTC day of a daily run; null for one that a member, or a sign of a rollback, asked for. */
  @Column('date', { nullable: true }) day!: string | null;
  @Column('uuid', { nullable: true }) requestedBy!: string | null;
  @Column('text') status!: 'running' | 'intact' | 'gap' | 'broken';
  @Column('bigint', { nullable: true }) records!: number | null;
  @Column('bigint', { nullable: true }) firstBadSeq!: number | null;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
  /** The running time at which it was asked for. Unlike the id, it keeps its order when a clock steps. */
  @Column('bigint', { default: () => 'running_ms()' }) runningMs?: number;
}

export const REPORT_FORMATS = ['jsonl', 'csv', 'pdf', 'ocsf', 'evidence'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export interface ReportSummary {
  readonly events: number;
  readonly bytes: number;
  readonly sha256: string;
  readonly chain: {
    readonly status: 'intact' | 'gap' | 'broken';
    readonly firstBadSeq: number | null;
  };
}

@Entity('reports')
@BelongsToTenant('reports_tenant')
@Index('reports_running', ['id'], { where: "status = 'running'" })
export class Report extends TenantRow {
  @Column('text') format!: ReportFormat;
  @Column('timestamptz', { nullable: true }) fromTime!: Date | null;
  @Column('timestamptz', { nullable: true }) toTime!: Date | null;
  /** Null for one that a schedule made. */
  @Column('uuid', { nullable: true }) requestedBy!: string | null;
  @Column('text') status!: 'running' | 'ready' | 'failed';
  @Column('jsonb', { nullable: true }) summary!: ReportSummary | null;
  @Column('text', { nullable: true }) error!: string | null;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
}

export const ERASURE_STATUSES = ['running', 'done', 'on_hold', 'chain_broken', 'failed'] as const;

@Entity('erasures')
@BelongsToTenant('erasures_tenant')
@Index('erasures_running', ['id'], { where: "status = 'running'" })
export class ErasureRequest extends TenantRow {
  @Column('uuid') requestedBy!: string;
  @Column('text') reason!: string;
  /** Whom it is about, until it has ended. */
  @Column('bytea', { nullable: true }) sealedRequest!: Buffer | null;
  @Column('text') status!: (typeof ERASURE_STATUSES)[number];
  @Column('bigint') erased!: number;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
}
