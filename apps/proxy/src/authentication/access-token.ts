import { TokenRefused, type Caller } from '#libs/auth/identity';
import { extend } from '#libs/base/hot-path';
import {
  addressesOf,
  combinedGroups,
  rightsOf,
  signingKeysOf,
  type AccessToken,
} from '#libs/auth/logins';
import type { Admitted, Authenticated } from '../request.js';
import { suffixOf } from '../tenants/catalog.js';
import type { Snapshot } from '../tenants/snapshot.js';
import { callerOfKey, streamEndOf } from './api-key.js';
import { requireProof } from './dpop.js';

/** A token of the tenant's own authorization server. Throws `TokenRefused`. */
export async function authenticateAccessToken(
  request: Admitted & { readonly tenant: Snapshot },
  token: AccessToken,
  text: string,
): Promise<Authenticated> {
  const { services, tenant, endpoint } = request;
  const { claims } = token;
  if (Date.now() >= claims.exp * 1000) throw new TokenRefused('token_expired');
  const { proxy } = addressesOf(services.config, tenant.slug);
  // A token for a server or a toolset works only there.
  const suffix = suffixOf(endpoint);
  const audiences = suffix ? [proxy, proxy + suffix] : [proxy];
  if (!audiences.includes(claims.aud))
    throw new TokenRefused('token_audience_mismatch', {
      expected: audiences,
      received: claims.aud,
    });

  const callerIn = (latest: Snapshot): Caller | undefined => holderOf(token, latest);
  const caller = callerIn(tenant);
  if (!caller) throw revoked(token, tenant);
  await requireProof(request, text, claims, tenant.loginProvider?.settings.requireDpop ?? false);

  const common = extend(request, { caller, callerIn, validUntil: claims.exp * 1000 });
  if (claims.keyHash !== undefined) {
    const key = tenant.credentials.get(claims.keyHash);
    if (!key) throw revoked(token, tenant);
    services.keyUses.note(tenant.id, key.keyId);
    return extend(common, {
      validUntil: Math.min(common.validUntil, streamEndOf(key) ?? Infinity),
      credential: { keyId: key.keyId, clientId: claims.client_id },
    });
  }
  const {
    loginId,
    client_id: clientId,
    claims: { iss: issuer, sub: subject },
  } = claims;
  return extend(common, { credential: { issuer, subject, loginId, clientId } });
}

const isKeyInUse = (kid: string, { keyring }: Snapshot): boolean =>
  signingKeysOf(keyring).some((key) => key.kid === kid);

/** A retired key may have leaked, so what it signed names nobody. */
function revoked({ kid, claims }: AccessToken, tenant: Snapshot): TokenRefused {
  if (!isKeyInUse(kid, tenant)) return new TokenRefused('token_revoked');
  const person = claims.keyHash === undefined && {
    name: claims.name,
    email: claims.email || undefined,
    loginId: claims.loginId,
  };
  return new TokenRefused('token_revoked', undefined, { id: claims.sub, ...person });
}

function holderOf({ kid, claims }: AccessToken, tenant: Snapshot): Caller | undefined {
  const { revokedTokens, loginProvider, suspendedPeople } = tenant;
  if (revokedTokens.has(claims.jti) || !isKeyInUse(kid, tenant)) return undefined;
  if (claims.keyHash !== undefined) return callerOfKey(tenant, claims.keyHash);

  const { sub: id, name, email, groups, loginId, grantId } = claims;
  if (!loginProvider || revokedTokens.has(loginId) || revokedTokens.has(grantId)) return undefined;
  const since = tenant.groupChanges.get(id);
  const { roles } = rightsOf(
    since ? combinedGroups(groups, since) : groups,
    loginProvider.settings,
  );
  return { id, name, email, roles, claims: claims.claims, suspended: suspendedPeople.has(id) };
}
