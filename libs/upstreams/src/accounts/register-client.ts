import { z } from 'zod';
import { fetchThrough, type Egress } from '#libs/platform/egress';
import { describeError } from '#libs/platform/log';
import type { OauthClient } from './auth.js';
import type { ProviderMetadata } from './discovery.js';
import { SetUpFailed } from './faults.js';
import { ACCOUNT_LIMITS } from './limits.js';

const METHODS = ['client_secret_basic', 'client_secret_post', 'none'] as const;

const registeredSchema = z.object({
  client_id: z.string().min(1).max(2000),
  client_secret: z.string().max(2000).nullish(),
  token_endpoint_auth_method: z.enum(METHODS).optional(),
});

export const methodFor = (metadata: ProviderMetadata | undefined): (typeof METHODS)[number] =>
  METHODS.find((method) => metadata?.token_endpoint_auth_methods_supported?.includes(method)) ??
  'client_secret_basic';

/** Dynamic client registration (RFC 7591). */
export async function registerClient(
  egress: Egress,
  metadata: ProviderMetadata | undefined,
  redirectUri: string,
): Promise<OauthClient> {
  const failed = (why: string, cause?: unknown): SetUpFailed =>
    new SetUpFailed(
      `Gatehouse cannot register itself, as ${why}; register ${redirectUri} with the provider, and give clientId`,
      { cause },
    );
  if (!metadata?.registration_endpoint) throw failed('no registration endpoint is known');

  const response = await fetchThrough(egress, ACCOUNT_LIMITS.fetch)(
    metadata.registration_endpoint,
    {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json' },
      body: JSON.stringify({
        client_name: 'Gatehouse',
        application_type: 'web',
        redirect_uris: [redirectUri],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: methodFor(metadata),
      }),
    },
  ).catch((error: unknown) => {
    throw failed(`the provider cannot be reached (${describeError(error)})`, error);
  });
  if (!response.ok) throw failed(`the provider answered HTTP ${response.status}`);
  const { data } = registeredSchema.safeParse(await response.json().catch(() => undefined));
  if (!data) throw failed("the provider's answer names no client that Gatehouse can be");

  const method = data.token_endpoint_auth_method ?? methodFor(metadata);
  return {
    id: data.client_id,
    secret: (method !== 'none' && data.client_secret) || undefined,
    authentication: method === 'client_secret_post' ? 'post' : 'basic',
  };
}
