import { createHash } from 'node:crypto';
import {
  acceptedUntil,
  personAsCaller,
  ProviderFailure,
  TOKEN_LIMITS,
  TokenRefused,
  type Caller,
  type Claims,
  type TrustedIssuer,
} from '#libs/auth/identity';
import { extend } from '#libs/base/hot-path';
import { addressesOf, isCutOff, isIssuedBy } from '#libs/auth/logins';
import type { Redemption } from '#libs/platform/state';
import type { Admitted, Authenticated } from '../request.js';
import { Rejection } from '../rejection.js';
import type { Snapshot } from '../tenants/snapshot.js';
import { authenticateAccessToken } from './access-token.js';
import { CLOCK_MARGIN_MS, requireProof } from './dpop.js';

/** A refused token. It has a caller if it would have been good but for its earlier use. */
export interface BadToken {
  readonly refusal: TokenRefused;
  readonly caller?: Caller;
}

export async function authenticateToken(
  request: Admitted,
  tenant: Snapshot | undefined,
  text: string,
): Promise<Authenticated | Rejection | BadToken> {
  const { accessTokens, config } = request.services;
  const { issuer } = addressesOf(config, request.endpoint.slug);
  try {
    if (tenant) {
      const own =
        isIssuedBy(issuer, text) && (await accessTokens.verify(tenant.keyring, issuer, text));
      return await (own
        ? authenticateAccessToken(extend(request, { tenant }), own, text)
        : asPerson(extend(request, { tenant }), text));
    }
    if (isIssuedBy(issuer, text)) throw new TokenRefused('token_key_unknown');
    // With no issuers this throws, just as it does for a tenant that lists none.
    await request.services.keys.resolve(text, { slug: request.endpoint.slug, issuers: [] });
    throw new TokenRefused('token_issuer_unknown');
  } catch (error) {
    if (error instanceof TokenRefused)
      return { refusal: tenant?.loginProvider ? expectingAlso(issuer, error) : error };
    if (!(error instanceof ProviderFailure)) throw error;
    const reason = "the keys of the token's issuer cannot be fetched just now";
    const later = { 'retry-after': TOKEN_LIMITS.refetchEveryMs / 1000 };
    return new Rejection({ ...request, tenant }, 'issuer_unavailable', reason, later);
  }
}

function expectingAlso(issuer: string, refusal: TokenRefused): TokenRefused {
  const { code, mismatch } = refusal;
  if (code !== 'token_issuer_unknown' || !mismatch) return refusal;
  return new TokenRefused(code, { ...mismatch, expected: [...mismatch.expected, issuer] });
}

async function asPerson(
  request: Admitted & { readonly tenant: Snapshot },
  text: string,
): Promise<Authenticated | Rejection | BadToken> {
  const { services, tenant } = request;
  const { token, issuer } = await services.tokens.verify(text, tenant);
  const { personId, claims } = token;
  const callerOf = ({ suspendedPeople }: Snapshot, { row }: TrustedIssuer): Caller =>
    personAsCaller(personId, claims, row, suspendedPeople.has(personId));
  const hasLeft = ({ cutoffs }: Snapshot): boolean => isCutOff(cutoffs, personId, claims);
  const caller = callerOf(tenant, issuer);
  if (hasLeft(tenant)) {
    const { id, name, email } = caller;
    const by = {
      id,
      name,
      email: email || undefined,
      issuer: issuer.row.issuer,
      subject: claims.sub,
    };
    return { refusal: new TokenRefused('token_revoked', undefined, by), caller };
  }
  await requireProof(request, text, claims, issuer.row.replay === 'dpop');

  const use =
    issuer.row.replay === 'single-use'
      ? await (request.exchange.tokenUse ??= spend(request, issuer, claims))
      : 'first';
  if (use === 'repeat') return { refusal: new TokenRefused('token_replayed'), caller };
  if (use === 'unknowable') return { refusal: new TokenRefused('token_predates_record'), caller };
  if (use === 'full') {
    const reason = `this tenant is at the limit of ${TOKEN_LIMITS.usedTokensPerTenant} used tokens that have not expired`;
    return new Rejection({ ...request, caller }, 'too_many_tokens', reason, { 'retry-after': 10 });
  }
  return extend(request, {
    caller,
    credential: { issuer: issuer.row.issuer, subject: claims.sub },
    callerIn(latest: Snapshot) {
      const trusting = token.issuerIn(latest.issuers);
      return trusting && !hasLeft(latest) ? callerOf(latest, trusting) : undefined;
    },
  });
}

const SHORT_LIVED_MS = 600_000;

async function spend(
  { services }: Admitted,
  { row }: TrustedIssuer,
  claims: Claims,
): Promise<Redemption> {
  // A share for each person, counted for as long as the ids stay, so that one cannot fill the tenant's record.
  const windowMs =
    acceptedUntil(claims) - Date.now() > SHORT_LIVED_MS ? 86_400_000 : SHORT_LIVED_MS;
  const person = createHash('sha256')
    .update(JSON.stringify([row.id, claims.sub]))
    .digest('base64url');
  const share = {
    key: `{${row.tenantId}}/tokens/${person}`,
    rate: { limit: TOKEN_LIMITS.usedTokensPerTenant / 10, windowMs, text: '' },
  };
  if (await services.state.spend([share])) return 'full';

  const name = JSON.stringify([row.issuer, claims.jti]);
  return services.state.redeem({
    book: row.tenantId,
    id: createHash('sha256').update(name).digest().toString('base64url', 0, 18),
    ttlMs: Math.ceil(acceptedUntil(claims) - Date.now()) + CLOCK_MARGIN_MS,
    unusedBefore: Math.max(claims.iat * 1000, row.createdAt.getTime()),
    capacity: TOKEN_LIMITS.usedTokensPerTenant,
  });
}
