import type { PinnedTool, PinnedView } from '#libs/policy/engine';
import type { Caller, TrustedIssuer } from '#libs/auth/identity';
import type { ScimGroups, TokenCutoffs } from '#libs/auth/logins';
import type { KnownSecrets } from '#libs/detectors';
import type { Keyring } from '#libs/keyring';
import type { ApiKey, Connector, LoginProvider, ServerSettings, Toolset } from '#libs/database';
import type { Policy, ToolPatterns } from '#libs/policy';
import type { Offer, StoredProfile, Target } from '#libs/upstreams/servers';
import type { Rate } from '#libs/base/units';

export type { PinnedTool };

export interface RegisteredServer {
  readonly id: string;
  readonly name: string;
  readonly enabled: boolean;
  /** Changes whenever a connection to it has to be made anew. */
  readonly revision: string;
  readonly target: Target;
  readonly timeoutMs: number;
  readonly settings: ServerSettings;
  readonly hasPersonalAccounts: boolean;
  readonly profile: StoredProfile;
  readonly tools: ReadonlyMap<string, PinnedTool>;
  /** The pages that its tools name, by `viewKey`. */
  readonly views: ReadonlyMap<string, PinnedView>;
  /** The digests of the definitions that wait for an admin by name, also where the tool stays in use. */
  readonly changes: ReadonlyMap<string, string>;
  /** The pinned tools that the last refresh or recheck did not find. */
  readonly unlisted: ReadonlySet<string>;
  /** The profile's, by the tool's name. */
  readonly offers: ReadonlyMap<string, Offer> | undefined;
  /** Not if no probe has seen any tool of it, or if it has tools that only a session meets. */
  readonly isListedByPins: boolean;
}

export interface CompiledToolset extends Pick<Toolset, 'id' | 'mode'> {
  readonly patterns: ToolPatterns;
}

/** An agent's key. It can expire while its snapshot stays current. */
export interface Credential extends Pick<ApiKey, 'revokedAt' | 'expiresAt'> {
  readonly keyId: string;
  readonly caller: Caller;
}

/** A connector's token. A replaced one expires while its snapshot stays current. */
export interface ConnectorCredential {
  readonly tokenId: string;
  readonly connector: Pick<Connector, 'id' | 'name'>;
  readonly expiresAt: Date | null;
}

/** All that the proxy needs to decide a tenant's calls, as of one version. It never changes. */
export interface Snapshot {
  readonly id: string;
  readonly slug: string;
  readonly version: number;
  readonly keyring: Keyring;
  /** By the operator. */
  readonly suspended: boolean;
  /** Its quota, which replaces GATEHOUSE_TENANT_RATE. */
  readonly rate: Rate | undefined;

  /** By the key's hash in base64. Members' keys are not here: they never call tools. */
  readonly credentials: ReadonlyMap<string, Credential>;
  /** When agents' keys and connectors' tokens expire or have expired, in milliseconds since 1970. */
  readonly expiries: readonly number[];
  /** By the same hash, so that the log can say whose revoked or expired key is still being tried. */
  readonly revoked: ReadonlyMap<
    string,
    { readonly keyId: string; readonly callerId: string | null; readonly expired: boolean }
  >;
  /** The API's issuers are not here: their tokens never call tools. */
  readonly issuers: readonly TrustedIssuer[];
  /** The caller ids of those who come with tokens, and are suspended. */
  readonly suspendedPeople: ReadonlySet<string>;
  /** The ids and addresses of those who have left, whether or not they came back. */
  readonly cutoffs: TokenCutoffs;
  readonly loginProvider: LoginProvider | null;
  /** By caller id, for the people whose groups SCIM may have changed since their token was made. */
  readonly groupChanges: ReadonlyMap<string, ScimGroups>;
  /** The ids of the logins, grants and access tokens that ended before their tokens would. */
  readonly revokedTokens: ReadonlySet<string>;
  readonly servers: ReadonlyMap<string, RegisteredServer>;
  readonly toolsByCombinedName: ReadonlyMap<string, PinnedTool>;
  readonly toolsets: ReadonlyMap<string, CompiledToolset>;
  /** By the token's hash in base64. They open a connector's socket, and nothing else. */
  readonly connectorTokens: ReadonlyMap<string, ConnectorCredential>;
  /** The stored credentials of all its servers. */
  readonly secrets: KnownSecrets;
  /** Those of them that are masked in the answers of every server, and not only of their own. */
  readonly distinctiveSecrets: KnownSecrets;
  readonly policy: Policy;
  /** As JSON, for the threads to compile. */
  readonly policyText: string;
  readonly policyVersion: number;
}
