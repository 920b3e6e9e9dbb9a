import type { ClientCredentials, ProviderKind } from '#libs/auth/logins';
import { isLoopback } from '#libs/platform/config';
import type { ServerTls } from '#libs/platform/egress';
import type { ConnectorName } from '#libs/tunnel/routing';

export const AUTH_TYPES = ['client_credentials', 'personal', 'token_exchange'] as const;

/** What an admin asks for. Whatever is left out is discovered. */
export interface AuthSettings {
  readonly type: (typeof AUTH_TYPES)[number];
  readonly issuer?: string;
  readonly authorizationEndpoint?: string;
  readonly tokenEndpoint?: string;
  readonly revocationEndpoint?: string;
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly clientAuthentication?: 'basic' | 'post';
  readonly scopes?: readonly string[];
  /** Null sends none. */
  readonly resource?: string | null;
  readonly audience?: string;
  readonly parameters?: Readonly<Record<string, string>>;
}

export interface Provider {
  readonly issuer: string;
  readonly authorizationEndpoint?: string;
  readonly tokenEndpoint: string;
  readonly revocationEndpoint?: string;
  /** It names itself in every authorization response (RFC 9207). */
  readonly sendsIssuer: boolean;
  /** As its metadata showed. */
  readonly kind?: ProviderKind;
  /** Not known without its metadata. */
  readonly isOpenId?: boolean;
  /** It is an OpenID provider, and yet lists no `offline_access`. */
  readonly lacksOfflineScope?: boolean;
}

export interface RegistrationRequest {
  readonly endpoint: string;
  readonly method: 'client_secret_post' | 'client_secret_basic' | 'none';
  readonly scope?: string;
}

export interface OauthClient extends ClientCredentials {
  /** If Gatehouse registered itself. The times are in milliseconds since 1970. */
  readonly registration?: {
    readonly request: RegistrationRequest;
    readonly at: number;
    readonly expiresAt?: number;
  };
}

export interface BehindConnector extends ConnectorName {
  /** These are reached only through it, and all others only directly. */
  readonly origins: readonly string[];
}

/** How Gatehouse gets tokens for a server. It is stored in the server's encrypted target. */
export interface UpstreamAuth {
  /** Tokens are kept under it. It is new whenever the old ones must not be used any more. */
  readonly binding: string;
  readonly settings: Omit<AuthSettings, 'clientSecret'>;
  readonly provider: Provider;
  /** The server's, which its provider may need too. */
  readonly tls?: ServerTls;
  readonly connector?: BehindConnector;
  readonly client: OauthClient;
  readonly scopes: readonly string[];
  readonly resource?: string;
}

export interface ProtectedServer {
  readonly id: string;
  readonly name: string;
  readonly auth: UpstreamAuth;
}

/** Codes, secrets and tokens cross no network in the clear. */
export function isSafeEndpoint(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.username || url.password || url.hash) return false;
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname));
}
