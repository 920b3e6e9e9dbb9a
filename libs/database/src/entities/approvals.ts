import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import type { ApprovalTerms } from '#libs/policy';
import { BelongsToTenant, OfTenant, TenantRow } from './tenant.js';

export const APPROVAL_STATUSES = [
  'pending',
  'approved',
  'denied',
  'used',
  'expired',
  'void',
] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

@Entity('approvals')
@BelongsToTenant('approvals_tenant')
@Index('approvals_binding', ['tenantId', 'callerId', 'binding'], { unique: true, where: 'open' })
@Index('approvals_history', ['tenantId', 'callerId', 'binding', 'id'])
@Index('approvals_scope', ['tenantId', 'scope'], { where: 'open' })
@Index('approvals_due', ['expiresAt'], { where: 'open' })
@Index('approvals_status', ['tenantId', 'status', 'id'])
export class Approval extends TenantRow {
  @Column('uuid') callerId!: string;
  /** The call that asked first. All of the approval's events are filed under it. */
  @Column('uuid') callId!: string;
  /** A hash of the tool, its definition and the exact arguments. */
  @Column('bytea') binding!: Buffer;
  @Column('text') status!: ApprovalStatus;
  /** Whether an identical call joins it. A denied one stays open until it expires. */
  @Column('boolean') open!: boolean;
  @Column('timestamptz') expiresAt!: Date;
  @Column('jsonb') terms!: ApprovalTerms[];
  /** The member ids and addresses, in lower case, of those whose own call it is. */
  @Column('text', { array: true }) ownedBy!: string[];
  /** What approvers see, as JSON text. */
  @Column('text', { select: false }) request!: string;
  /** A hash of the caller and the tool's name. */
  @Column('bytea', { nullable: true }) scope!: Buffer | null;
  /** The API key of the call that asked. */
  @Column('uuid', { nullable: true }) keyId!: string | null;
  @Column('text', { nullable: true }) voidCause!: string | null;
}

@Entity('approval_votes')
@ForeignKey(() => Approval, ['tenantId', 'approvalId'], ['tenantId', 'id'], {
  name: 'approval_votes_approval',
})
export class ApprovalVote extends OfTenant {
  @PrimaryColumn('uuid') approvalId!: string;
  @PrimaryColumn('uuid') memberId!: string;
  @Column('text') email!: string;
  @Column('text') vote!: 'approved' | 'denied';
  @Column('boolean') byLogin!: boolean;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('timestamptz') createdAt!: Date;
}
