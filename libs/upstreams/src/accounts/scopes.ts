import { acceptedScopes, type Quirks } from '#libs/auth/logins';
import { clip } from '#libs/base/json';
import type { AuthSettings } from './auth.js';
import { isApplicationId, isResourceOf } from './discovery.js';
import { SetUpFailed } from './faults.js';
import { union } from './step-up.js';

const OF_OPENID = ['openid', 'profile', 'email', 'offline_access'];

/** What was discovered, or else is usual. */
export interface Found {
  readonly quirks: Quirks;
  readonly serverScopes: readonly string[] | undefined;
  readonly providerScopes: readonly string[] | undefined;
  readonly resource: string;
  /** The server's. */
  readonly url: URL;
}

const ofApis = (scopes: readonly string[]): string[] =>
  scopes.filter((scope) => !OF_OPENID.includes(scope));

/** Empty for a bare scope. */
const audienceOf = (scope: string): string => scope.slice(0, Math.max(scope.lastIndexOf('/'), 0));

/** Where scopes name the audience, the first of these that is for another than those granted. */
export function scopeOfAnother(
  scopes: readonly string[],
  granted: readonly string[],
): string | undefined {
  const audiences = new Set(ofApis(granted).map(audienceOf));
  return ofApis(scopes).find((scope) => !audiences.has(audienceOf(scope)));
}

/**
 * Or a server could name Microsoft Graph, and be sent a token for it. Nothing tells whose an
 * application's id is, so it counts only where no token is sent before an admin has seen it.
 */
function requireOwnAudience(type: AuthSettings['type'], scopes: readonly string[], url: URL): void {
  const foreign = scopes.find((scope) => {
    const audience = audienceOf(scope);
    const isShownFirst = type === 'personal' && isApplicationId(audience);
    return scope.includes('/') && !isShownFirst && !isResourceOf(audience, url);
  });
  if (foreign)
    throw new SetUpFailed(
      `the server asks for ${clip(foreign)}, and would get a token for that API; if it is the server's own, give scopes`,
    );
}

function defaultScopes(type: AuthSettings['type'], found: Found): string[] {
  const { quirks, serverScopes, providerScopes, resource } = found;
  const isOffline =
    type === 'personal' && (quirks.offlineScope ?? providerScopes?.includes('offline_access'));
  const offline = isOffline ? ['offline_access'] : [];
  // Alone, it would take the place of the provider's default scopes.
  if (!quirks.audienceInScopes) return serverScopes ? union(serverScopes, offline) : [];

  // Such a provider wants a scope. `.default` is all that the client was granted at that audience,
  // and the only one that a client can ask for itself.
  const named = ofApis(serverScopes ?? []);
  requireOwnAudience(type, named, found.url);
  if (named.length === 0) return union([`${new URL(resource).origin}/.default`], offline);
  return type === 'client_credentials'
    ? union(named.map((scope) => scope.replace(/\/[^/]*$/, '/.default')))
    : union(serverScopes, offline);
}

/** What tokens are asked for: their scopes, and their audience as a resource indicator. */
export function scopesAndResource(
  settings: AuthSettings,
  found: Found,
): { scopes: string[]; resource: string | undefined } {
  const { quirks } = found;
  const scopes = acceptedScopes(quirks, settings.scopes ?? defaultScopes(settings.type, found));
  // Entra ID takes a bare scope for Microsoft Graph's. Then `resource` stays, so that it refuses,
  // and no server is sent a token for Graph.
  const named = ofApis(scopes);
  const namesAudience =
    quirks.audienceInScopes && named.length > 0 && named.every((scope) => scope.includes('/'));
  const { resource = namesAudience ? null : found.resource } = settings;
  return { scopes, resource: resource ?? undefined };
}
