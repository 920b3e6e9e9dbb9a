import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { ReportFormat } from './audit-jobs.js';
import { BelongsToTenant, DeletedWith, OfTenant, TenantRow } from './tenant.js';

export const SIEM_FORMATS = ['ndjson', 'json', 'splunk_hec', 'elastic_bulk', 'sentinel'] as const;
export type SiemFormat = (typeof SIEM_FORMATS)[number];

@Entity('siem_destinations')
@BelongsToTenant('siem_destinations_tenant')
export class SiemDestination extends TenantRow {
  @Column('text') format!: SiemFormat;
  @Column('integer') batchSize!: number;
  @Column('text', { nullable: true }) description!: string | null;
  @Column('boolean') enabled!: boolean;
  /** All that is ever shown of the URL. */
  @Column('text') origin!: string;
  /** The URL and its credentials, in one value so that neither can be paired with another. */
  @Column('bytea') sealedTarget!: Buffer;
  /** Raised by an edit that the answer to a request under way must not undo. */
  @Column('integer') revision!: number;
  /** The last record that was taken or set aside, or the one before the first to send. */
  @Column('bigint') cursorSeq!: number;
  @Column('bytea') cursorHash!: Buffer;
  @Column('timestamptz') cursorTime!: Date;
  /** Names the request that is under way. */
  @Column('uuid', { nullable: true }) lease!: string | null;
  /** Until then it gets no request: a worker is sending one, or the last one failed. */
  @Column('timestamptz') freeAt!: Date;
  /** Since the last success. */
  @Column('integer') failures!: number;
  @Column('jsonb', { nullable: true }) lastError!: {
    readonly at: string;
    readonly httpStatus: number | null;
    readonly message: string;
  } | null;
  @Column('timestamptz', { nullable: true }) deliveredAt!: Date | null;
}

/** An event behind the cursor that the receiver has refused so far. */
@Entity('siem_rejected_events')
@DeletedWith(() => SiemDestination, 'destinationId', 'siem_rejected_events_destination')
@Index('siem_rejected_events_due', ['tenantId', 'destinationId', 'retryAt', 'seq'])
export class SiemRejectedEvent extends OfTenant {
  @PrimaryColumn('uuid') destinationId!: string;
  @PrimaryColumn('bigint') seq!: number;
  @Column('text') reason!: string;
  @Column('integer') attempts!: number;
  @Column('boolean') stubDelivered!: boolean;
  @Column('timestamptz') rejectedAt!: Date;
  @Column('timestamptz') retryAt!: Date;
}

export const FREQUENCIES = ['daily', 'weekly', 'monthly'] as const;
export type Frequency = (typeof FREQUENCIES)[number];

@Entity('report_schedules')
@BelongsToTenant('report_schedules_tenant')
export class ReportSchedule extends TenantRow {
  @Column('text') format!: ReportFormat;
  @Column('text') frequency!: Frequency;
  @Column('text', { nullable: true }) description!: string | null;
  @Column('boolean') enabled!: boolean;
  /** The end of the first period that has no report yet. */
  @Column('timestamptz') periodEnd!: Date;
  @Column('uuid', { nullable: true }) lastReportId!: string | null;
}
