import type { errors, KoaContextWithOIDC } from 'oidc-provider';
import type { CoalescedEvent } from '#libs/audit';
import type { Mismatch } from '#libs/auth/identity';
import { clip } from '#libs/base/json';
import { remoteAddressOf } from '../http/remote-address.js';
import type { RequestTenant } from '../sessions/tenant-lookup.js';

/** What the audit log says of a request that the authorization server refused. */
export function refusalEvent(
  tenant: RequestTenant,
  context: KoaContextWithOIDC,
  error: errors.OIDCProviderError,
): CoalescedEvent {
  const { route, client } = context.oidc;
  return {
    type: 'auth.failed',
    actor: null,
    code: error.error,
    address: remoteAddressOf(context.req),
    subject: route,
    detail: {
      route: `oauth ${route}`,
      clientId: client && clip(client.clientId, 500),
      reason: clip([error.error_description, error.error_detail].filter(Boolean).join(': '), 500),
      ...mismatchOf(tenant, context, error),
    },
  };
}

function mismatchOf(
  { addresses }: RequestTenant,
  { oidc }: KoaContextWithOIDC,
  error: errors.OIDCProviderError,
): Mismatch | undefined {
  const of = (claim: string, expected: readonly (string | undefined)[] = []): Mismatch => ({
    claim,
    expected: expected.slice(0, 20).map((value) => clip(value ?? '', 500)),
    received: clip(JSON.stringify(oidc.params?.[claim] ?? '').replace(/^"|"$/g, ''), 500),
  });
  if (error.error === 'invalid_redirect_uri' && oidc.client)
    return of('redirect_uri', oidc.client.redirectUris);
  return error.error === 'invalid_target' ? of('resource', [addresses.proxy]) : undefined;
}
