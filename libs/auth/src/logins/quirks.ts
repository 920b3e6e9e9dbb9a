/** How providers depart from OAuth and OpenID Connect. Company login and servers' accounts both go by this. */

export type ProviderKind = 'entra' | 'google' | 'slack';

export interface Quirks {
  /** Added to the authorization request, to get a refresh token. */
  readonly offlineParameters?: Readonly<Record<string, string>>;
  /** Whether it takes the scope `offline_access`, whatever its metadata lists. */
  readonly offlineScope?: boolean;
  /** `prompt=consent` stops everyone who may not consent, even after an admin did for them. */
  readonly neverPrompt?: boolean;
  /** Scopes name the audience, as in `api://crm/read`, and a `resource` beside them is refused. */
  readonly audienceInScopes?: boolean;
  /** It checks PKCE with S256, and its metadata does not say so. */
  readonly unlistedPkce?: boolean;
  /** Its issuer's path starts with a tenant's id, for which a domain or `organizations` may stand. */
  readonly tenantAliases?: boolean;
  /** Its metadata may give the host of its endpoints as the issuer, in place of the one that it is read from. */
  readonly misnamesIssuer?: boolean;
}

const QUIRKS: Readonly<Record<ProviderKind, Quirks>> = {
  entra: {
    offlineScope: true,
    neverPrompt: true,
    audienceInScopes: true,
    unlistedPkce: true,
    tenantAliases: true,
  },
  // Without the prompt, only an account's first authorization gives a refresh token.
  google: { offlineScope: false, offlineParameters: { access_type: 'offline', prompt: 'consent' } },
  slack: { misnamesIssuer: true },
};

/** The parts of a provider's metadata that give it away. */
export interface Signs {
  readonly authorization_endpoint?: string;
  readonly token_endpoint?: string;
  readonly cloud_instance_name?: unknown;
}

/**
 * Never by a host name: sovereign clouds and custom domains have others. So anyone can show these
 * signs, and no quirk may give a document more than it could get by keeping to the rules.
 */
export function kindOf(signs: Signs): ProviderKind | undefined {
  const paths = [signs.authorization_endpoint, signs.token_endpoint].map(
    (endpoint) => URL.parse(endpoint ?? '')?.pathname ?? '',
  );
  const hasPath = (pattern: RegExp): boolean => paths.some((path) => pattern.test(path));
  if (hasPath(/\/oauth2\/v2\.0\/(authorize|token)$/)) return 'entra';
  // Entra ID's older endpoints do want a `resource`.
  if (signs.cloud_instance_name !== undefined && !hasPath(/\/oauth2\/token$/)) return 'entra';
  if (hasPath(/^\/api\/oauth\.v2\.(user\.)?access$/)) return 'slack';
  return hasPath(/^\/o\/oauth2\/(v2\/)?auth$/) ? 'google' : undefined;
}

export const quirksOf = (kind: ProviderKind | undefined): Quirks => (kind ? QUIRKS[kind] : {});

/** What asks for a refresh token. A provider that does not know `access_type` must ignore it (RFC 6749 3.1). */
export function offlineParametersOf(
  { offlineParameters, offlineScope }: Quirks,
  scopes: readonly string[],
): Readonly<Record<string, string>> {
  if (offlineParameters) return offlineParameters;
  return offlineScope || scopes.includes('offline_access') ? {} : { access_type: 'offline' };
}

export const acceptedScopes = ({ offlineScope }: Quirks, scopes: readonly string[]): string[] =>
  scopes.filter((scope) => offlineScope !== false || scope !== 'offline_access');

/** Both spellings lead to the same metadata. What is signed is then compared with that document's, exactly. */
export const isSameIssuer = (one: string, other: string): boolean =>
  one.replace(/\/$/, '') === other.replace(/\/$/, '');

/** Errors of a refresh after which only the person can get a new grant. */
export const GRANT_ENDED: readonly string[] = [
  'invalid_grant',
  // Entra ID, when a policy wants the person to act
  'interaction_required',
  'login_required',
  'consent_required',
  // GitHub
  'bad_refresh_token',
  // Slack
  'invalid_refresh_token',
  'token_revoked',
  'token_expired',
  'account_inactive',
];

/** Errors that speak of the client's id or secret. */
export const CLIENT_REFUSED: readonly string[] = [
  'invalid_client',
  // MCP's Python SDK
  'unauthorized_client',
  // Slack
  'invalid_client_id',
  'bad_client_secret',
];

/** Atlassian says so with the code of a wrong client. */
export const MEANS_INVALID_GRANT = /^refresh.token is invalid/i;

/** Slack says whose token it is, where the kind belongs. */
export const MEANS_BEARER: readonly unknown[] = ['user', 'bot'];
