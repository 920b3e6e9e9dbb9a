import { z } from 'zod';
import { EgressRefused, fetchJson, tokenChallenge, UnexpectedStatus } from '#libs/platform/egress';
import { isSameIssuer, kindOf, quirksOf } from '#libs/auth/logins';
import { clip } from '#libs/base/json';
import type { HttpTarget } from '#libs/mcp';
import { isSafeEndpoint } from './auth.js';
import { SetUpFailed } from './faults.js';
import { ACCOUNT_LIMITS } from './limits.js';
import { describeFailure, type Sender } from './provider-tls.js';

const scopesIn = (text: string): string[] => text.split(/\s/).filter(Boolean);

const words = z
  .array(z.string().max(500))
  .max(1000)
  .nullish()
  .transform((list) => list ?? undefined);
/** As a provider will read them, so that no entry hides a second scope. */
const scopeList = words.transform((list) => list?.flatMap(scopesIn));
const endpoint = z.string().max(2000).refine(isSafeEndpoint, 'must be an https URL');
const optionalEndpoint = endpoint.nullish().transform((url) => url ?? undefined);
const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const resourceSchema = z.object({
  resource: z.url().max(2000),
  authorization_servers: z.array(endpoint).min(1),
  scopes_supported: scopeList,
});

const providerSchema = z.object({
  issuer: z.string(),
  authorization_endpoint: optionalEndpoint,
  token_endpoint: endpoint,
  revocation_endpoint: optionalEndpoint,
  registration_endpoint: optionalEndpoint,
  scopes_supported: scopeList,
  code_challenge_methods_supported: words,
  token_endpoint_auth_methods_supported: words,
  authorization_response_iss_parameter_supported: z.boolean().nullish(),
  id_token_signing_alg_values_supported: words,
  cloud_instance_name: z.unknown().optional(),
});

export type ProviderMetadata = z.infer<typeof providerSchema>;

/** What a server says of its protection. */
export interface Protection {
  readonly provider: ProviderMetadata;
  readonly resource?: string;
  readonly scopes?: string[];
}

/** Every place answered that it has no such document. */
class NotPublished extends SetUpFailed {}

const pathOf = ({ pathname }: URL): string => pathname.replace(/\/$/, '');

/** Whether the issuer is the root of this endpoint's origin. */
const isAt = (issuer: string, url: string | undefined): boolean =>
  url !== undefined && isSameIssuer(issuer, new URL(url).origin);

/** As Entra ID names an API that a company has registered itself. */
export const isApplicationId = (audience: string): boolean => audience.startsWith('api://');

export const isOpenId = (metadata: ProviderMetadata): boolean =>
  metadata.id_token_signing_alg_values_supported !== undefined ||
  Boolean(metadata.scopes_supported?.includes('openid'));

/** Whether a token for this resource is meant for the server at this URL. */
export function isResourceOf(resource: string, url: URL): boolean {
  const named = URL.parse(resource);
  return named?.origin === url.origin && `${pathOf(url)}/`.startsWith(`${pathOf(named)}/`);
}

/** By the server's resource metadata (RFC 9728). A server without any is its own provider, as in MCP 2025-03-26. */
export async function discoverProtection(egress: Sender, target: HttpTarget): Promise<Protection> {
  const url = new URL(target.url);
  const challenge = await challengeOf(egress, target);
  const scope = challenge.get('scope');
  const scopes = scope === undefined ? undefined : scopesIn(scope);
  const named = challenge.get('resource_metadata');
  const wellKnown = `${url.origin}/.well-known/oauth-protected-resource`;
  const places = named ? [named] : [wellKnown + pathOf(url), wellKnown];
  let metadata: z.infer<typeof resourceSchema>;
  try {
    metadata = await firstOf(egress, places, resourceSchema, "the server's resource metadata");
  } catch (error) {
    if (named || !(error instanceof NotPublished) || !isSafeEndpoint(url.origin)) throw error;
    const own = await metadataAt(egress, url.origin).catch((second: unknown) => {
      throw second instanceof NotPublished ? error : second;
    });
    return {
      // The server has named no issuer, so this document may.
      provider: await confirmed(egress, own, url.origin, true),
      // An OpenID provider's list is of much else.
      scopes: scopes ?? (isOpenId(own) ? undefined : own.scopes_supported),
    };
  }
  // Or a server could have tokens that are meant for another one sent to itself.
  const isOwn = isResourceOf(metadata.resource, url);
  const notOwn = new SetUpFailed(
    `the server's metadata is for the resource ${clip(metadata.resource)}, where its own URL at ${url.origin} was expected`,
  );
  // Servers behind Entra ID may give their application's id, which is then left unused.
  if (!isOwn && !isApplicationId(metadata.resource)) throw notOwn;
  const [issuer = ''] = metadata.authorization_servers;
  const found = await metadataAt(egress, issuer);
  // Atlassian names a path below its issuer, which has a registration endpoint of its own.
  const isAtRoot = isSameIssuer(found.issuer, new URL(issuer).origin);
  const provider = await confirmed(egress, found, issuer, isAtRoot);
  if (!isOwn && !quirksOf(kindOf(provider)).audienceInScopes) throw notOwn;
  return {
    provider,
    resource: isOwn ? metadata.resource : undefined,
    scopes: scopes ?? metadata.scopes_supported,
  };
}

export async function discoverIssuer(egress: Sender, issuer: string): Promise<ProviderMetadata> {
  return confirmed(egress, await metadataAt(egress, issuer), issuer, false);
}

/** By RFC 8414 or OpenID Connect, in the order that MCP gives. */
function metadataAt(egress: Sender, issuer: string): Promise<ProviderMetadata> {
  const url = new URL(issuer);
  const places = [
    `${url.origin}/.well-known/oauth-authorization-server${pathOf(url)}`,
    `${url.origin}/.well-known/openid-configuration${pathOf(url)}`,
    `${url.origin}${pathOf(url)}/.well-known/openid-configuration`,
  ];
  return firstOf(egress, places, providerSchema, `the metadata of ${issuer}`);
}

/**
 * No document can speak for another issuer than the one that it was read from. Where it `mayDiffer`,
 * the issuer that it names must itself publish the same places for people, codes and tokens.
 */
async function confirmed(
  egress: Sender,
  metadata: ProviderMetadata,
  expected: string,
  mayDiffer: boolean,
): Promise<ProviderMetadata> {
  const { issuer } = metadata;
  if (isSameIssuer(issuer, expected)) return metadata;
  const { tenantAliases, misnamesIssuer } = quirksOf(kindOf(metadata));
  const isAlias = tenantAliases && isTenantAlias(expected, issuer);
  const isMisnamed =
    misnamesIssuer &&
    [metadata.authorization_endpoint, metadata.token_endpoint].every((url) => isAt(issuer, url));
  // The name that it gave is dropped, so it gains nothing by it.
  if (isMisnamed || (isAlias && issuer.includes('{tenantid}')))
    return { ...metadata, issuer: expected };

  const own =
    (mayDiffer || isAlias) &&
    isSafeEndpoint(issuer) &&
    (await metadataAt(egress, issuer).catch(() => undefined));
  if (own && own.issuer === issuer) {
    if (isAlias) return own;
    const { registration_endpoint: registration } = metadata;
    if (
      own.authorization_endpoint === metadata.authorization_endpoint &&
      own.token_endpoint === metadata.token_endpoint
    )
      // Whoever answers a registration chooses the client, and knows its secret.
      return isAt(issuer, registration) ? { ...own, registration_endpoint: registration } : own;
  }
  throw new SetUpFailed(`the provider's issuer is ${clip(issuer)}, where ${expected} was expected`);
}

/** They differ only in the tenant, and that was not asked for by its id. */
function isTenantAlias(expected: string, issuer: string): boolean {
  const { origin, pathname } = new URL(expected);
  const [, alias = '', ...rest] = pathname.split('/');
  const tenant = issuer.split('/')[3] ?? '';
  return (
    !GUID.test(alias) &&
    (tenant === '{tenantid}' || GUID.test(tenant)) &&
    isSameIssuer(issuer, [origin, tenant, ...rest].join('/'))
  );
}

async function challengeOf(egress: Sender, target: HttpTarget): Promise<Map<string, string>> {
  const url = new URL(target.url);
  try {
    const { headers, body } = await egress.request({
      url,
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      credentials: { origin: url.origin, headers: target.headers },
      body: '{"jsonrpc":"2.0","id":0,"method":"ping"}',
      followRedirects: true,
      signal: AbortSignal.timeout(ACCOUNT_LIMITS.fetch.timeoutMs),
    });
    body.on('error', () => undefined).destroy();
    return tokenChallenge(headers['www-authenticate']);
  } catch (cause) {
    throw new SetUpFailed(`the server cannot be reached (${describeFailure(cause)})`, { cause });
  }
}

async function firstOf<T>(
  egress: Sender,
  places: readonly string[],
  schema: z.ZodType<T>,
  what: string,
): Promise<T> {
  const faults = new Set<string>();
  let isAbsent = true;
  for (const place of new Set(places)) {
    try {
      const read = schema.safeParse(await fetchJson(egress, place, ACCOUNT_LIMITS.fetch));
      if (read.success) return read.data;
      isAbsent = false;
      const [issue] = read.error.issues;
      faults.add(`${issue?.path.join('.')}: ${issue?.message}`);
    } catch (cause) {
      if (cause instanceof EgressRefused) throw new SetUpFailed(cause.message, { cause });
      // Some servers answer 401 to every path that they do not know.
      isAbsent &&= cause instanceof UnexpectedStatus && cause.status < 500 && cause.status !== 429;
      faults.add(describeFailure(cause));
    }
  }
  throw new (isAbsent ? NotPublished : SetUpFailed)(
    `${what} cannot be read (${[...faults].join('; ')}); give the endpoints by hand`,
  );
}
