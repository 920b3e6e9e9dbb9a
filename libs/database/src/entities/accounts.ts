import { Column, Entity, Index, Unique } from 'typeorm';
import { Agent } from './callers.js';
import { Server } from './servers.js';
import { DeletedWith, TenantRow } from './tenant.js';

/** The tokens that one server gets for one holder: those of a linked account, or ones that Gatehouse fetched. */
@Entity('upstream_accounts')
@Unique('upstream_accounts_holder', ['tenantId', 'serverId', 'binding', 'holderId'])
@Index('upstream_accounts_by_person', ['tenantId', 'linkedBy'])
@DeletedWith(() => Server, 'serverId', 'upstream_accounts_server')
@DeletedWith(() => Agent, 'agentId', 'upstream_accounts_agent')
export class UpstreamAccount extends TenantRow {
  @Column('uuid') serverId!: string;
  /** Names the server's address, provider and client as they were when the tokens were given. */
  @Column('uuid') binding!: string;
  /** A caller's id, or the server's own for a token that all callers share. */
  @Column('uuid') holderId!: string;
  /** Set if the account was linked for an agent. */
  @Column('uuid', { nullable: true }) agentId!: string | null;
  /** The person who linked it. */
  @Column('uuid', { nullable: true }) linkedBy!: string | null;
  /** Null before the first token, and once the provider has ended the grant. */
  @Column('bytea', { nullable: true }) sealedTokens!: Buffer | null;
  /** Counts the renewals. */
  @Column('integer') generation!: number;
  /** One process at a time renews, since a refresh token may work only once. */
  @Column('timestamptz', { nullable: true }) renewingUntil!: Date | null;
}
