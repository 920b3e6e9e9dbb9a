import { randomUUID } from 'node:crypto';
import { SignJWT } from 'jose';
import type { Caller } from '#libs/auth/identity';
import { ProviderDown, signingKeysOf, type Logins, type LoginTenant } from '#libs/auth/logins';
import type { UpstreamAuth } from './auth.js';
import { TokenUnavailable } from './faults.js';
import { ACCOUNT_LIMITS } from './limits.js';
import type { Subject } from './token-service.js';

export interface Holder {
  readonly caller: Pick<Caller, 'id' | 'name' | 'email' | 'roles'>;
  /** The company login that the caller's token rests on. */
  readonly loginId?: string;
}

/** Only an owner chooses the company's provider, so no admin can make this true of an address. */
export function isCompanyProvider(
  { loginProvider }: LoginTenant,
  { provider }: UpstreamAuth,
): boolean {
  const metadata = JSON.parse(loginProvider?.metadata ?? '{}') as { token_endpoint?: string };
  return metadata.token_endpoint === provider.tokenEndpoint;
}

/** The company provider's token goes back to that provider, and nowhere else. */
export async function subjectFor(
  logins: Logins,
  tenant: LoginTenant,
  issuer: string,
  auth: UpstreamAuth,
  { caller, loginId }: Holder,
): Promise<Subject> {
  if (loginId === undefined || !isCompanyProvider(tenant, auth))
    return { token: await vouchFor(tenant, issuer, auth, caller), type: 'jwt' };
  const login = await logins.byId(tenant, loginId, true).catch((error: unknown) => {
    throw error instanceof ProviderDown
      ? new TokenUnavailable("the company's provider cannot be used just now")
      : error;
  });
  if (login?.personId !== caller.id) throw new TokenUnavailable("the caller's login has ended");
  return { token: login.answer.accessToken, type: 'access_token' };
}

/** Its audience is the very address that gets it, so it is of no use anywhere else. */
function vouchFor(
  { keyring }: LoginTenant,
  issuer: string,
  { provider, client }: UpstreamAuth,
  { id, name, email, roles }: Holder['caller'],
): Promise<string> {
  const [key] = signingKeysOf(keyring);
  if (!key) throw new Error('the tenant has no token key');
  return new SignJWT({ name, email: email || undefined, roles, azp: client.id })
    .setProtectedHeader({ alg: 'EdDSA', kid: key.kid, typ: 'gatehouse-subject+jwt' })
    .setIssuer(issuer)
    .setSubject(id)
    .setAudience(provider.tokenEndpoint)
    .setJti(randomUUID())
    .setIssuedAt()
    .setExpirationTime(`${ACCOUNT_LIMITS.subjectTokenSeconds}s`)
    .sign(key.privateKey);
}
