import { Check, Column, Entity, ForeignKey, Index, Unique } from 'typeorm';
import { BelongsToTenant, DeletedWith, TenantRow } from './tenant.js';

export const MEMBER_ROLES = ['owner', 'admin', 'deployer', 'approver', 'auditor'] as const;
export type MemberRole = (typeof MEMBER_ROLES)[number];

export const VOTING_ROLES: readonly MemberRole[] = ['owner', 'admin', 'approver'];

@Entity('members')
@BelongsToTenant('members_tenant')
@Unique('members_email', ['tenantId', 'email'])
@Unique('members_person', ['tenantId', 'personId'])
@Index('members_scim_user', ['tenantId', 'scimUserId'])
export class Member extends TenantRow {
  @Column('text') email!: string;
  @Column('text') role!: MemberRole;
  @Column('text', { array: true }) groups!: string[];
  /** Who they are at the company's provider, once they have signed in. */
  @Column('uuid', { nullable: true }) personId!: string | null;
  /** The provisioned user whose groups they follow. */
  @Column('uuid', { nullable: true }) scimUserId?: string | null;
  /** A group at the provider made them a member, and decides their role. */
  @Column('boolean', { default: false }) managed!: boolean;
  /** The approver groups that the provider's groups give them. */
  @Column('text', { array: true, default: '{}' }) loginGroups!: string[];
}

/** The rest of a member that is added by hand. */
export const UNLINKED: Pick<Member, 'personId' | 'managed' | 'loginGroups'> = {
  personId: null,
  managed: false,
  loginGroups: [],
};

@Entity('agents')
@BelongsToTenant('agents_tenant')
@ForeignKey(() => Member, ['tenantId', 'ownerId'], ['tenantId', 'id'], { name: 'agents_owner' })
export class Agent extends TenantRow {
  @Column('text') name!: string;
  @Column('text', { array: true }) roles!: string[];
  @Column('uuid', { nullable: true }) ownerId!: string | null;
  /** The address of an owner who has stopped being a member, so that offboarding still finds the agent. */
  @Column('text', { nullable: true }) formerOwner?: string | null;
  @Column('timestamptz', { nullable: true }) suspendedAt!: Date | null;
}

@Entity('api_keys')
@BelongsToTenant('api_keys_tenant')
@Unique('api_keys_hash', ['tenantId', 'hash'])
@Check('api_keys_one_holder', '(member_id IS NULL) <> (agent_id IS NULL)')
@DeletedWith(() => Member, 'memberId', 'api_keys_member')
@DeletedWith(() => Agent, 'agentId', 'api_keys_agent')
export class ApiKey extends TenantRow {
  @Column('uuid', { nullable: true }) memberId!: string | null;
  @Column('uuid', { nullable: true }) agentId!: string | null;
  @Column('bytea') hash!: Buffer;
  @Column('timestamptz', { nullable: true }) revokedAt!: Date | null;
  /** The duration that it was issued for, which its successor gets too. */
  @Column('text', { nullable: true }) lifetime!: string | null;
  @Column('timestamptz', { nullable: true }) expiresAt!: Date | null;
  @Column('timestamptz', { nullable: true }) lastUsedAt!: Date | null;
}
