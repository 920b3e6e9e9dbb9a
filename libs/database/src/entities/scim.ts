import { Column, Entity, Index, PrimaryColumn, Unique } from 'typeorm';
import { BelongsToTenant, DeletedWith, OfTenant, TenantRow } from './tenant.js';

/** With it, the company's identity provider manages the tenant's users and groups. */
@Entity('scim_tokens')
@BelongsToTenant('scim_tokens_tenant')
export class ScimToken extends TenantRow {
  @Column('text', { nullable: true }) name!: string | null;
  @Column('bytea') hash!: Buffer;
  @Column('timestamptz', { nullable: true }) lastUsedAt!: Date | null;
}

export abstract class ScimRow extends TenantRow {
  @Column('timestamptz') updatedAt!: Date;
  /** The order of lists. The highest also bounds how many rows there are, without counting them. */
  @Column('integer') ordinal!: number;
  /** A user's userName or a group's displayName, in lower case. */
  @Column('text') nameKey!: string;
  @Column('text', { nullable: true }) externalId!: string | null;
}

@Entity('scim_users')
@BelongsToTenant('scim_users_tenant')
@Unique('scim_users_ordinal', ['tenantId', 'ordinal'])
@Unique('scim_users_name', ['tenantId', 'nameKey'])
@Index('scim_users_external_id', ['tenantId', 'externalId'])
@Index('scim_users_email', ['tenantId', 'email'])
export class ScimUser extends ScimRow {
  /** Their work address, in lower case. */
  @Column('text', { nullable: true }) email!: string | null;
  /** A token or a member may still have one of these. */
  @Column('text', { array: true }) formerAddresses!: string[];
  @Column('boolean') active!: boolean;
  /** As the provider sent them. */
  @Column('jsonb') attributes!: { readonly userName: string; readonly displayName?: string };
}

@Entity('scim_groups')
@BelongsToTenant('scim_groups_tenant')
@Unique('scim_groups_ordinal', ['tenantId', 'ordinal'])
@Unique('scim_groups_name', ['tenantId', 'nameKey'])
@Index('scim_groups_external_id', ['tenantId', 'externalId'])
export class ScimGroup extends ScimRow {
  @Column('text') displayName!: string;
}

@Entity('scim_memberships')
@Index('scim_memberships_by_user', ['tenantId', 'userId'])
@DeletedWith(() => ScimGroup, 'groupId', 'scim_memberships_group')
@DeletedWith(() => ScimUser, 'userId', 'scim_memberships_user')
export class ScimMembership extends OfTenant {
  @PrimaryColumn('uuid') groupId!: string;
  @PrimaryColumn('uuid') userId!: string;
}
