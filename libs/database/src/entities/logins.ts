import { Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import type { MemberRole } from './callers.js';
import { BelongsToTenant, DeletedWith, OfTenant, TenantRow } from './tenant.js';

/** What being in one of the provider's groups gives. */
export interface GroupRights {
  readonly memberRole?: Exclude<MemberRole, 'owner'>;
  readonly approverGroups?: string[];
  readonly roles?: string[];
}

export interface LoginSettings {
  readonly scopes: string[];
  readonly parameters: Record<string, string>;
  readonly groupsClaim: string;
  readonly groups: Record<string, GroupRights>;
  readonly defaultRoles: string[];
  readonly requiredClaims: Record<string, string>;
  readonly trustEmail: boolean;
  readonly recheckEvery: string;
  readonly requireDpop: boolean;
}

/** The company's OIDC provider. A tenant has one at most. */
@Entity('login_providers')
@BelongsToTenant('login_providers_tenant')
export class LoginProvider extends OfTenant {
  @Column('text') issuer!: string;
  @Column('text') clientId!: string;
  @Column('bytea', { nullable: true }) sealedSecret!: Buffer | null;
  /** Its discovery document when it was saved, as JSON text. */
  @Column('text') metadata!: string;
  @Column('jsonb') settings!: LoginSettings;
  @Column('timestamptz') updatedAt!: Date;
}

/** Someone who has signed in. The id is theirs as a caller too. */
@Entity('people')
@BelongsToTenant('people_tenant')
@Index('people_email', ['tenantId', 'email'])
@Index('people_object_id', ['tenantId', 'objectId'])
@Index('people_user_name', ['tenantId', 'userName'])
@Index('people_scim_user', ['tenantId', 'scimUserId'])
@Index('people_groups_changed', ['tenantId', 'groupsChangedAt'])
export class Person extends TenantRow {
  @Column('text') issuer!: string;
  @Column('text') subject!: string;
  @Column('text') name!: string;
  @Column('text', { nullable: true }) email!: string | null;
  /** The provider vouches for the address. */
  @Column('boolean') emailVerified!: boolean;
  /** Those in their latest token. */
  @Column('text', { array: true }) groups!: string[];
  @Column('timestamptz') seenAt!: Date;
  /** Entra ID's own id for them. Its subjects differ from one application to the next. */
  @Column('text', { nullable: true }) objectId!: string | null;
  /** The name that they sign in with, if it is an address. Nobody vouches for it. */
  @Column('text', { nullable: true }) userName!: string | null;
  /** The provisioned user that they are, who may have been deleted since. */
  @Column('uuid', { nullable: true }) scimUserId!: string | null;
  @Column('text', { array: true, default: '{}' }) scimGroups!: string[];
  /** SCIM took them out of these, which their tokens may still name. */
  @Column('text', { array: true, default: '{}' }) withdrawnGroups!: string[];
  @Column('timestamptz', { nullable: true }) groupsChangedAt!: Date | null;
}

/** One sign-in at the provider. A browser's session and the clients authorized in it rest on it. */
@Entity('logins')
@Unique('logins_cookie', ['tenantId', 'cookieHash'])
@Index('logins_by_person', ['tenantId', 'personId'])
@Index('logins_due', ['expiresAt'])
@ForeignKey(() => Person, ['tenantId', 'personId'], ['tenantId', 'id'], { name: 'logins_person' })
export class Login extends TenantRow {
  @Column('uuid') personId!: string;
  @Column('bytea', { nullable: true }) cookieHash!: Buffer | null;
  /** The provider's latest claims and tokens. */
  @Column('bytea') sealedAnswer!: Buffer;
  @Column('timestamptz') checkedAt!: Date;
  /** One process at a time asks again, since the provider's refresh token may work only once. */
  @Column('timestamptz', { nullable: true }) checkingUntil!: Date | null;
  @Column('timestamptz') expiresAt!: Date;
}

/** The authorization server's state: clients, grants, codes and refresh tokens. */
@Entity('oauth_records')
@BelongsToTenant('oauth_records_tenant')
@Index('oauth_records_by_grant', ['tenantId', 'grantId'])
@Index('oauth_records_by_login', ['tenantId', 'loginId'])
@Index('oauth_records_due', ['expiresAt'])
@DeletedWith(() => Login, 'loginId', 'oauth_records_login')
export class OauthRecord extends OfTenant {
  /** A hash, since the record's own id is often the secret. */
  @PrimaryColumn('text') id!: string;
  @Column('text') model!: string;
  @Column('text', { nullable: true }) grantId!: string | null;
  @Column('uuid', { nullable: true }) loginId!: string | null;
  @Column('bytea') sealedPayload!: Buffer;
  @Column('timestamptz', { nullable: true }) consumedAt!: Date | null;
  @Column('timestamptz') expiresAt!: Date;
}

/** A login, a grant or a token whose access tokens may not have expired yet. */
@Entity('revocations')
@BelongsToTenant('revocations_tenant')
export class Revocation extends OfTenant {
  @PrimaryColumn('text') id!: string;
  @Column('timestamptz') expiresAt!: Date;
}

/** Someone who has left. Neither their address nor their known identities are let in. */
@Entity('offboarded')
@BelongsToTenant('offboarded_tenant')
@Index('offboarded_scim_user', ['tenantId', 'scimUserId'])
@Index('offboarded_external_id', ['tenantId', 'externalId'])
export class Offboarded extends OfTenant {
  /** Or the userName of a provisioned user. */
  @PrimaryColumn('text') email!: string;
  @Column('uuid', { array: true }) personIds!: string[];
  /** Then only an admin can lift it. */
  @Column('boolean', { default: true }) byAdmin!: boolean;
  /** The user whom the provider deactivated or deleted. */
  @Column('uuid', { nullable: true }) scimUserId!: string | null;
  /** The provider's own id for that user. */
  @Column('text', { nullable: true }) externalId!: string | null;
  @Column('timestamptz') createdAt!: Date;
}

/** An address or id of someone who was offboarded and came back. Their older tokens stay refused. */
@Entity('token_cutoffs')
@BelongsToTenant('token_cutoffs_tenant')
export class TokenCutoff extends OfTenant {
  @PrimaryColumn('text') name!: string;
  @Column('timestamptz') issuedUntil!: Date;
}
