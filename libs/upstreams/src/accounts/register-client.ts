import { z } from 'zod';
import { fetchThrough } from '#libs/platform/egress';
import type { OauthClient, RegistrationRequest, UpstreamAuth } from './auth.js';
import { discoverIssuer, isOpenId, type ProviderMetadata } from './discovery.js';
import { SetUpFailed } from './faults.js';
import { ACCOUNT_LIMITS } from './limits.js';
import { TokenService } from './token-service.js';
import { describeFailure, withServerTls, type Sender } from './provider-tls.js';

/** The body comes first: MCP's Python SDK lists Basic, and then misses `client_id` in the body. */
const METHODS = ['client_secret_post', 'client_secret_basic', 'none'] as const;
/** A provider need not be asked whether it knows a client that it has just registered. */
const JUST_REGISTERED_MS = 60_000;

const registeredSchema = z.object({
  client_id: z.string().min(1).max(2000),
  client_secret: z.string().max(2000).nullish(),
  client_secret_expires_at: z.number().nullish().catch(undefined),
  token_endpoint_auth_method: z.enum(METHODS).nullish(),
});

export function registrationAt(
  metadata: ProviderMetadata | undefined,
): RegistrationRequest | undefined {
  if (!metadata?.registration_endpoint) return undefined;
  const { token_endpoint_auth_methods_supported: methods, scopes_supported: scopes } = metadata;
  return {
    endpoint: metadata.registration_endpoint,
    method: METHODS.find((method) => methods?.includes(method)) ?? 'client_secret_basic',
    // MCP's Python SDK grants only the scopes that a client registered. An OpenID provider's list is
    // of much else, which it may refuse.
    scope: (!isOpenId(metadata) && scopes?.join(' ')) || undefined,
  };
}

/** Dynamic client registration (RFC 7591). */
export async function registerClient(
  egress: Sender,
  request: RegistrationRequest | undefined,
  redirectUri: string,
): Promise<OauthClient> {
  const failed = (why: string, cause?: unknown): SetUpFailed =>
    new SetUpFailed(
      `Gatehouse cannot register itself, as ${why}; register ${redirectUri} with the provider, and give clientId`,
      { cause },
    );
  if (!request) throw failed('no registration endpoint is known');

  const send = (scope: string | undefined): Promise<Response> =>
    fetchThrough(egress, ACCOUNT_LIMITS.fetch)(request.endpoint, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json' },
      body: JSON.stringify({
        client_name: 'Gatehouse',
        application_type: 'web',
        redirect_uris: [redirectUri],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: request.method,
        scope,
      }),
    }).catch((error: unknown) => {
      throw failed(`the provider cannot be reached (${describeFailure(error)})`, error);
    });
  let response = await send(request.scope);
  // It may keep some of its scopes from clients that register themselves.
  if (request.scope && [400, 403].includes(response.status)) response = await send(undefined);
  if (!response.ok) throw failed(`the provider answered HTTP ${response.status}`);
  const { data } = registeredSchema.safeParse(await response.json().catch(() => undefined));
  if (!data) throw failed("the provider's answer names no client that Gatehouse can be");

  const method = data.token_endpoint_auth_method ?? request.method;
  const secret = (method !== 'none' && data.client_secret) || undefined;
  const seconds = secret && data.client_secret_expires_at;
  return {
    id: data.client_id,
    secret,
    authentication: method === 'client_secret_post' ? 'post' : 'basic',
    registration: { request, at: Date.now(), expiresAt: seconds ? seconds * 1000 : undefined },
  };
}

/** The same provider is asked, and never the server, which might name another by now. */
export async function registerAgain(
  direct: Sender,
  auth: UpstreamAuth,
  redirectUri: string,
): Promise<OauthClient> {
  const { client, provider } = auth;
  const egress = withServerTls(direct, auth);
  const request =
    client.registration?.request ?? registrationAt(await discoverIssuer(egress, provider.issuer));
  return registerClient(egress, request, redirectUri);
}

/**
 * Whether Gatehouse's own registration has expired, or was forgotten. That must be known before a
 * browser leaves, since a provider sends nobody back to a client that it does not know.
 */
export async function hasLapsed(
  egress: Sender,
  auth: UpstreamAuth,
  redirectUri: string,
  isInDoubt: boolean,
): Promise<boolean> {
  if (auth.settings.clientId !== undefined) return false;
  const { at = 0, expiresAt = Infinity } = auth.client.registration ?? {};
  if (Date.now() >= expiresAt) return true;
  if (!isInDoubt && Date.now() < at + JUST_REGISTERED_MS) return false;
  return new TokenService(auth, egress).refusesClient(redirectUri);
}
