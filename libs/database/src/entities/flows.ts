import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { MarkKind } from '#libs/policy';
import { BelongsToTenant, OfTenant } from './tenant.js';

/** The last time that a caller did something that a flow rule asks about. */
@Entity('flow_marks')
@BelongsToTenant('flow_marks_tenant')
export class FlowMark extends OfTenant {
  @PrimaryColumn('text') callerId!: string;
  @PrimaryColumn('text') kind!: MarkKind;
  /** A label, or `server/tool`. */
  @PrimaryColumn('text') name!: string;
  @Column('uuid', { nullable: true }) callId!: string | null;
  @Column('timestamptz') markedAt!: Date;
  /** The last time that another call than `callId` left it. */
  @Column('timestamptz', { nullable: true }) previousAt!: Date | null;
}
