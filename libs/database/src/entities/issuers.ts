import { Check, Column, Entity, Unique } from 'typeorm';
import { BelongsToTenant, TenantRow } from './tenant.js';

export const REPLAY_MODES = ['bearer', 'dpop', 'single-use'] as const;
export type ReplayMode = (typeof REPLAY_MODES)[number];

@Entity('issuers')
@BelongsToTenant('issuers_tenant')
@Unique('issuers_audience', ['tenantId', 'issuer', 'audience'])
@Check('issuers_one_source', 'num_nonnulls(jwks_url, jwks, sealed_secret) = 1')
export class Issuer extends TenantRow {
  @Column('text') issuer!: string;
  @Column('text') audience!: string;
  @Column('text') rolesClaim!: string;
  @Column('jsonb', { nullable: true }) roleMap!: Record<string, string | string[]> | null;
  @Column('text') replay!: ReplayMode;
  @Column('text', { array: true }) algorithms!: string[];
  /** Where `jwksUrl` was found, if it was not given. */
  @Column('text', { nullable: true }) discoveryUrl!: string | null;
  @Column('text', { nullable: true }) jwksUrl!: string | null;
  /** A key set as JSON text. */
  @Column('text', { nullable: true }) jwks!: string | null;
  @Column('bytea', { nullable: true }) sealedSecret!: Buffer | null;
  /** For an issuer of the API's tokens, the owner who chose its keys. Null for the proxy's. */
  @Column('uuid', { nullable: true }) markedBy!: string | null;
  /** Raised by every change. */
  @Column('integer') revision!: number;
}

/** A person who comes with tokens has no other row. The id is the caller's. */
@Entity('suspended_people')
@BelongsToTenant('suspended_people_tenant')
export class SuspendedPerson extends TenantRow {}
