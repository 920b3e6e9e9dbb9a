import { Column, Entity } from 'typeorm';
import type { ReportFormat } from './audit-jobs.js';
import { BelongsToTenant, TenantRow } from './tenant.js';

export const SIEM_FORMATS = ['ndjson', 'json', 'splunk_hec'] as const;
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
  /** The URL and its headers, in one value so that neither can be paired with another. */
  @Column('bytea') sealedTarget!: Buffer;
  /** Raised by an edit that the answer to a request under way must not undo. */
  @Column('integer') revision!: number;
  /** The last record that the receiver took, or the one before the first that it is to get. */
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
