import { v7 as uuid } from 'uuid';
import { kindOf, quirksOf, type Addresses } from '#libs/auth/logins';
import type { HttpTarget } from '#libs/mcp';
import { redirectUriOf } from './addresses.js';
import type { AuthSettings, OauthClient, Provider, UpstreamAuth } from './auth.js';
import {
  discoverIssuer,
  discoverProtection,
  isOpenId,
  type ProviderMetadata,
} from './discovery.js';
import { SetUpFailed } from './faults.js';
import { hasLapsed, registerClient, registrationAt } from './register-client.js';
import { scopesAndResource } from './scopes.js';
import type { RouteFinder } from './provider-route.js';
import { withServerTls, type Sender } from './provider-tls.js';

export interface AuthRequest {
  readonly name: string;
  readonly target: HttpTarget;
  readonly settings: AuthSettings;
  readonly addresses: Addresses;
  /** The server as it is stored. */
  readonly before?: { readonly url: string; readonly auth?: UpstreamAuth };
}

/** Without the query, where a key may be replaced while the server stays the same. */
function canonical(url: string): string {
  const { origin, pathname } = new URL(url);
  return pathname === '/' ? origin : origin + pathname;
}

/** Everywhere that a secret or a token is sent, and whether through a connector. */
const placesOf = ({ provider, connector }: Pick<UpstreamAuth, 'provider' | 'connector'>): string =>
  JSON.stringify(
    [provider.issuer, provider.tokenEndpoint, provider.revocationEndpoint].map((url) => [
      url,
      connector?.origins.includes(URL.parse(url ?? '')?.origin ?? '') ?? false,
    ]),
  );

/** Offline access changes nothing of what a token may do, and tokens keep Gatehouse's own registration with them. */
const grantOf = ({ settings, scopes, resource }: Omit<UpstreamAuth, 'binding'>): string =>
  JSON.stringify([
    settings.type,
    settings.clientId,
    resource,
    settings.audience,
    scopes.filter((scope) => scope !== 'offline_access').sort(),
  ]);

/** Completes an admin's settings. Neither a stored secret nor a token follows a server to a new place. */
export async function setUpAuth(route: RouteFinder, wanted: AuthRequest): Promise<UpstreamAuth> {
  const { target, before, addresses } = wanted;
  const { clientSecret, ...given } = wanted.settings;
  const { tls } = target;
  const egress = withServerTls(route.egress, { tls, settings: given });
  const ofServer =
    given.issuer || given.tokenEndpoint ? undefined : await discoverProtection(egress, target);
  const metadata =
    given.issuer && !given.tokenEndpoint
      ? await discoverIssuer(egress, given.issuer)
      : ofServer?.provider;
  const provider = providerOf(given, metadata);
  // The endpoint is the audience of the tokens that Gatehouse signs.
  if (canonical(provider.tokenEndpoint).startsWith(addresses.proxy))
    throw new SetUpFailed("the token endpoint is Gatehouse's own proxy");

  const connector = await route.settle([
    provider.issuer,
    provider.tokenEndpoint,
    provider.revocationEndpoint,
    metadata?.registration_endpoint ?? before?.auth?.client.registration?.request.endpoint,
  ]);
  const kept =
    before?.auth &&
    new URL(before.url).origin === new URL(target.url).origin &&
    placesOf(before.auth) === placesOf({ provider, connector })
      ? { ...before.auth, tls }
      : undefined;
  // A form sends back the id that it was shown, which does not make that client the admin's.
  const isEcho =
    kept?.settings.clientId === undefined &&
    given.type === 'personal' &&
    given.clientId === kept?.client.id &&
    clientSecret === undefined;
  const settings = isEcho ? { ...given, clientId: undefined } : given;
  const secret =
    clientSecret ?? (kept?.client.id === settings.clientId ? kept?.client.secret : undefined);
  if (settings.type === 'personal' && metadata && !hasPkce(metadata, settings, secret))
    throw new SetUpFailed(
      'the provider does not say that it supports PKCE with S256; if it does, give the endpoints by hand',
    );
  const grant = scopesAndResource(settings, {
    quirks: quirksOf(provider.kind),
    serverScopes: ofServer?.scopes,
    providerScopes: metadata?.scopes_supported,
    resource: ofServer?.resource ?? canonical(target.url),
    url: new URL(target.url),
  });
  const auth = {
    settings,
    provider,
    tls,
    connector,
    client: await clientOf(route.egress, { ...wanted, settings }, metadata, secret, kept),
    ...grant,
  };
  const isSame =
    before &&
    kept &&
    canonical(before.url) === canonical(target.url) &&
    grantOf(kept) === grantOf(auth);
  return { ...auth, binding: isSame ? kept.binding : uuid() };
}

function providerOf(settings: AuthSettings, metadata: ProviderMetadata | undefined): Provider {
  const {
    tokenEndpoint = metadata?.token_endpoint,
    authorizationEndpoint = metadata?.authorization_endpoint,
    revocationEndpoint = metadata?.revocation_endpoint,
  } = settings;
  if (!tokenEndpoint) throw new SetUpFailed('no tokenEndpoint is known');
  if (settings.type === 'personal' && !authorizationEndpoint)
    throw new SetUpFailed('no authorizationEndpoint is known');
  return {
    issuer: metadata?.issuer ?? settings.issuer ?? new URL(tokenEndpoint).origin,
    authorizationEndpoint,
    tokenEndpoint,
    revocationEndpoint,
    sendsIssuer: metadata?.authorization_response_iss_parameter_supported ?? false,
    kind: kindOf({
      ...metadata,
      authorization_endpoint: authorizationEndpoint,
      token_endpoint: tokenEndpoint,
    }),
    isOpenId: metadata && isOpenId(metadata),
    lacksOfflineScope:
      metadata && isOpenId(metadata) && !metadata.scopes_supported?.includes('offline_access'),
  };
}

/**
 * Silence counts as yes only at a provider that an admin has chosen, by registering a client with it.
 * OpenID Connect's metadata has no such field. Elsewhere, a secret must keep a stolen code from being redeemed.
 */
function hasPkce(
  metadata: ProviderMetadata,
  { clientId }: AuthSettings,
  secret: string | undefined,
): boolean {
  return (
    metadata.code_challenge_methods_supported?.includes('S256') ??
    quirksOf(kindOf(metadata)).unlistedPkce ??
    (clientId !== undefined && (isOpenId(metadata) || secret !== undefined))
  );
}

async function clientOf(
  egress: Sender,
  { name, addresses, settings, target: { tls } }: AuthRequest,
  metadata: ProviderMetadata | undefined,
  secret: string | undefined,
  kept: UpstreamAuth | undefined,
): Promise<OauthClient> {
  const { type, clientId, clientAuthentication } = settings;
  if (clientId === undefined) {
    if (type !== 'personal') throw new SetUpFailed(`${type} needs a clientId`);
    const redirectUri = redirectUriOf(addresses, name);
    const own = kept?.settings.clientId === undefined ? kept : undefined;
    if (own && !(await hasLapsed(egress, own, redirectUri, true))) return own.client;
    const request = registrationAt(metadata) ?? own?.client.registration?.request;
    return registerClient(withServerTls(egress, { tls, settings }), request, redirectUri);
  }
  if (type === 'client_credentials' && secret === undefined)
    throw new SetUpFailed(
      'client_credentials needs a clientSecret; a stored one does not follow a server to another origin, provider or client',
    );
  const methods = metadata?.token_endpoint_auth_methods_supported ?? [];
  const takesOnlyPost =
    methods.includes('client_secret_post') && !methods.includes('client_secret_basic');
  const usual = takesOnlyPost ? 'post' : 'basic';
  return { id: clientId, secret, authentication: clientAuthentication ?? usual };
}
