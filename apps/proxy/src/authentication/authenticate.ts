import { LIMITS } from '#libs/platform/config';
import { bearerToken, hashApiKey, looksLikeToken } from '#libs/auth/identity';
import { extend } from '#libs/base/hot-path';
import { wholeSeconds } from '#libs/policy/engine';
import type { Rate } from '#libs/base/units';
import type { Admitted, Authenticated } from '../request.js';
import { Rejection } from '../rejection.js';
import { challengeFor } from './resource-metadata.js';
import { UNCONFIRMED, type Stop } from '../step.js';
import type { Snapshot } from '../tenants/snapshot.js';
import { callerOfKey, streamEndOf, usableKey } from './api-key.js';
import { authenticateToken, type BadToken } from './token.js';

export const FAILED_LOGINS: Rate = {
  limit: LIMITS.failedLoginsPerMinute,
  windowMs: 60_000,
  text: `${LIMITS.failedLoginsPerMinute}/min`,
};

export async function authenticate(request: Admitted): Promise<Authenticated | Stop> {
  const { exchange, services, endpoint, confirmed } = request;
  const tenant =
    (confirmed ? undefined : services.tenants.cached(endpoint.slug)) ??
    (await services.tenants.confirm(endpoint.slug));
  const text = bearerToken(exchange.header('authorization')?.replace(/^dpop /i, 'Bearer '));

  if (text && looksLikeToken(text)) {
    const outcome = await authenticateToken(request, tenant, text);
    if (!('refusal' in outcome)) return outcome;
    // The issuer may be newer than the snapshot.
    if (!confirmed) return UNCONFIRMED;
    if (tenant) services.keys.logMismatch(tenant.slug, outcome.refusal);
    return rejectUnauthenticated({ ...request, tenant, ...outcome }, true);
  }

  const keyHash = hashApiKey(text ?? '').toString('base64');
  const credential = tenant && usableKey(tenant, keyHash);
  if (tenant && credential) {
    services.keyUses.note(tenant.id, credential.keyId);
    const callerIn: Authenticated['callerIn'] = (latest) => callerOfKey(latest, keyHash);
    return extend(request, {
      tenant,
      caller: credential.caller,
      credential: { keyId: credential.keyId },
      callerIn,
      validUntil: streamEndOf(credential),
    });
  }

  // The key may be newer than the snapshot.
  return confirmed
    ? rejectUnauthenticated({ ...request, tenant, keyHash }, text !== undefined)
    : UNCONFIRMED;
}

/** The same for a tenant that does not exist. A valid credential never gets here, so it is never locked out. */
async function rejectUnauthenticated(
  request: Admitted & Partial<BadToken> & { tenant?: Snapshot; keyHash?: string },
  tried: boolean,
): Promise<Rejection> {
  const { refusal } = request;
  // A stale snapshot may have taken it for a caller's.
  await request.exchange.uncount();
  const challenge = challengeFor(request, tried, refusal);
  const window = { key: request.exchange.address, rate: FAILED_LOGINS };
  const exceeded = tried && (await request.services.failedLogins.spend([window]));
  if (exceeded) {
    const reason = `${refusal?.message ?? 'the key is not valid'}, and this address is over the limit of ${FAILED_LOGINS.text} failed logins`;
    return new Rejection(request, 'too_many_failures', reason, {
      'retry-after': wholeSeconds(exceeded.retryAfterMs),
    });
  }
  const needed = request.tenant?.revoked.get(request.keyHash ?? '')?.expired
    ? 'its API key has expired'
    : "it needs an agent's valid API key, or a token, as Authorization: Bearer";
  return new Rejection(request, refusal?.code ?? 'unauthenticated', refusal?.message ?? needed, {
    'www-authenticate': challenge,
  });
}
