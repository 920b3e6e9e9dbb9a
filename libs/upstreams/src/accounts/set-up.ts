import { v7 as uuid } from 'uuid';
import type { Egress } from '#libs/platform/egress';
import type { Addresses } from '#libs/auth/logins';
import type { HttpTarget } from '#libs/mcp';
import { redirectUriOf } from './addresses.js';
import type { AuthSettings, OauthClient, Provider, UpstreamAuth } from './auth.js';
import { discoverIssuer, discoverResource, type ProviderMetadata } from './discovery.js';
import { SetUpFailed } from './faults.js';
import { methodFor, registerClient } from './register-client.js';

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

/** Everywhere that a secret or a token is sent. */
const placesOf = ({ issuer, tokenEndpoint, revocationEndpoint }: Provider): string =>
  JSON.stringify([issuer, tokenEndpoint, revocationEndpoint]);

/** Offline access changes nothing of what a token may do. */
const grantOf = ({ settings, client, scopes, resource }: Omit<UpstreamAuth, 'binding'>): string =>
  JSON.stringify([
    settings.type,
    client.id,
    resource,
    settings.audience,
    scopes.filter((scope) => scope !== 'offline_access').sort(),
  ]);

/** Completes an admin's settings. Neither a stored secret nor a token follows a server to a new place. */
export async function setUpAuth(egress: Egress, wanted: AuthRequest): Promise<UpstreamAuth> {
  const { target, before, addresses } = wanted;
  const { clientSecret, ...settings } = wanted.settings;
  const ofServer =
    settings.issuer || settings.tokenEndpoint ? undefined : await discoverResource(egress, target);
  const issuer = settings.issuer ?? ofServer?.authorization_servers[0];
  const metadata =
    issuer && !settings.tokenEndpoint ? await discoverIssuer(egress, issuer) : undefined;
  const provider = providerOf(settings, metadata);
  // The endpoint is the audience of the tokens that Gatehouse signs.
  if (canonical(provider.tokenEndpoint).startsWith(addresses.proxy))
    throw new SetUpFailed("the token endpoint is Gatehouse's own proxy");

  const kept =
    before?.auth &&
    new URL(before.url).origin === new URL(target.url).origin &&
    placesOf(before.auth.provider) === placesOf(provider)
      ? before.auth
      : undefined;
  const offline =
    settings.type === 'personal' && metadata?.scopes_supported?.includes('offline_access');
  const found = new Set([
    ...(ofServer?.scopes_supported ?? []),
    ...(offline && ofServer?.scopes_supported ? ['offline_access'] : []),
  ]);
  const auth = {
    settings,
    provider,
    client: await clientOf(egress, wanted, metadata, clientSecret, kept),
    scopes: settings.scopes ?? [...found],
    resource:
      settings.resource === null
        ? undefined
        : (settings.resource ?? ofServer?.resource ?? canonical(target.url)),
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
  if (settings.type === 'personal') {
    if (!authorizationEndpoint) throw new SetUpFailed('no authorizationEndpoint is known');
    if (metadata && !metadata.code_challenge_methods_supported?.includes('S256'))
      throw new SetUpFailed(
        'the provider does not say that it supports PKCE with S256; if it does, give the endpoints by hand',
      );
  }
  return {
    issuer: metadata?.issuer ?? settings.issuer ?? new URL(tokenEndpoint).origin,
    authorizationEndpoint,
    tokenEndpoint,
    revocationEndpoint,
    sendsIssuer: metadata?.authorization_response_iss_parameter_supported ?? false,
  };
}

async function clientOf(
  egress: Egress,
  { name, addresses, settings: { type, clientId, clientAuthentication } }: AuthRequest,
  metadata: ProviderMetadata | undefined,
  givenSecret: string | undefined,
  kept: UpstreamAuth | undefined,
): Promise<OauthClient> {
  if (clientId === undefined) {
    if (type !== 'personal') throw new SetUpFailed(`${type} needs a clientId`);
    if (kept && kept.settings.clientId === undefined) return kept.client;
    return registerClient(egress, metadata, redirectUriOf(addresses, name));
  }
  const secret = givenSecret ?? (kept?.client.id === clientId ? kept.client.secret : undefined);
  if (type === 'client_credentials' && secret === undefined)
    throw new SetUpFailed(
      'client_credentials needs a clientSecret; a stored one does not follow a server to another origin, provider or client',
    );
  const usual = methodFor(metadata) === 'client_secret_post' ? 'post' : 'basic';
  return { id: clientId, secret, authentication: clientAuthentication ?? usual };
}
