import Provider, {
  errors,
  interactionPolicy,
  type AccessToken,
  type Configuration,
  type KoaContextWithOIDC,
} from 'oidc-provider';
import { ApiKey, type Database } from '#libs/database';
import { fetchThrough } from '#libs/platform/egress';
import { hashApiKey, isUsable, PROOF_ALGORITHMS } from '#libs/auth/identity';
import { deriveKey } from '#libs/keyring';
import {
  LOGIN_LIMITS,
  MCP_SCOPE,
  ProviderDown,
  serverOfResource,
  signingKeysOf,
  type Confirmed,
} from '#libs/auth/logins';
import type { TenantLookup, RequestTenant } from '../sessions/tenant-lookup.js';
import { AGENTS_KEY, ClientStore, fitClient } from './clients.js';
import { showError } from './error-page.js';
import { NoSessions, RecordStore } from './record-store.js';
import { claimsOfPerson } from './token-claims.js';

/** Who a token is being made for: a person's login, or the hash of an agent's key. */
const holders = new WeakMap<KoaContextWithOIDC, { login?: Confirmed; keyHash?: string }>();

const seconds = (ms: number): number => Math.max(1, Math.floor(ms / 1000));

/** One tenant's OAuth server, as of one of its versions. */
export function createAuthorizationServer(
  tenant: RequestTenant,
  { logins, egress }: TenantLookup,
  database: Database,
): Provider {
  const { addresses, keyring } = tenant;
  const keys = signingKeysOf(keyring);
  const stores: Record<string, typeof RecordStore> = { Client: ClientStore, Session: NoSessions };

  const provider = new Provider(addresses.issuer, {
    ...FIXED,
    adapter: (model) => new (stores[model] ?? RecordStore)(model, tenant, database),
    jwks: {
      keys: keys.map(({ kid, privateKey }) => ({ ...privateKey.export({ format: 'jwk' }), kid })),
    },
    cookies: {
      keys: keyring.inUse('token').map((key) => deriveKey(key, 'cookies').toString('base64')),
    },
    fetch: fetchThrough(egress, LOGIN_LIMITS.fetch),
    interactions: {
      policy: alwaysAsk(),
      url: (_context, { uid }) => `${addresses.home}/consent/${uid}`,
    },
    extraClientMetadata: {
      properties: ['gatehouse'],
      validator(_context, _key, _value, metadata) {
        delete metadata.gatehouse;
        fitClient(metadata, tenant.loginProvider?.settings.requireDpop ?? false);
      },
    },
    async findAccount(context, loginId) {
      const login = await logins.byId(tenant, loginId).catch((error: unknown) => {
        if (!(error instanceof ProviderDown)) throw error;
        throw Object.assign(
          new errors.TemporarilyUnavailable("the company's provider cannot be reached"),
          { status: 503, statusCode: 503 },
        );
      });
      holders.set(context, { login });
      return login && { accountId: loginId, claims: () => ({ sub: loginId }) };
    },
    formats: {
      customizers: {
        jwt(context, token, jwt) {
          const { login, keyHash } = holders.get(context) ?? {};
          const about = login
            ? { ...claimsOfPerson(tenant, login), grantId: (token as AccessToken).grantId }
            : { keyHash };
          Object.assign(jwt.payload, about);
        },
      },
    },
    features: {
      ...FIXED.features,
      resourceIndicators: {
        defaultResource: (_context, _client, granted) => granted ?? addresses.proxy,
        useGrantedResource: () => true,
        getResourceServerInfo({ oidc: { params, route } }, resource) {
          const server = serverOfResource(addresses, resource);
          if (server === undefined)
            throw new errors.InvalidTarget("the resource is not one of this tenant's proxy URLs");
          // Clients ask for no scope, or for one of their own, and the library then grants nothing.
          if (params && route === 'authorization') params.scope = withMcpScope(params.scope);
          const audience = server ? `${addresses.proxy}/${server}` : addresses.proxy;
          return {
            scope: MCP_SCOPE,
            audience,
            accessTokenFormat: 'jwt',
            jwt: { sign: { alg: 'EdDSA', kid: keys[0]?.kid } },
          };
        },
      },
    },
  });
  provider.proxy = true;

  const { prototype } = provider.Client;
  const compare = prototype.compareClientSecret; // eslint-disable-line @typescript-eslint/unbound-method -- it is called on a client below
  prototype.compareClientSecret = async function (secret) {
    if (this.clientSecret !== AGENTS_KEY) return compare.call(this, secret);
    const hash = hashApiKey(secret);
    const key = await database.forTenant(tenant.id, ({ manager, tenantId }) =>
      manager.findOneBy(ApiKey, { tenantId, agentId: this.clientId, hash }),
    );
    if (!key || !isUsable(key) || !Provider.ctx) return false;
    holders.set(Provider.ctx, { keyHash: hash.toString('base64') });
    return true;
  };
  return provider;
}

function withMcpScope(asked: unknown): string {
  return [...new Set([...(typeof asked === 'string' ? asked.split(' ') : []), MCP_SCOPE])].join(
    ' ',
  );
}

/** Any program can claim a loopback redirect, so an earlier consent never covers a new request. */
function alwaysAsk(): interactionPolicy.Prompt[] {
  const { Prompt, Check } = interactionPolicy;
  const unanswered = new Check(
    'not_asked',
    'a person must agree',
    ({ oidc }) => !oidc.result?.consent,
  );
  return [
    new Prompt({ name: 'login', requestable: true }),
    new Prompt({ name: 'consent', requestable: true }, unanswered),
  ];
}

const FIXED: Configuration = {
  scopes: [MCP_SCOPE, 'openid', 'offline_access'],
  responseTypes: ['code'],
  clientAuthMethods: ['none', 'client_secret_basic', 'client_secret_post', 'private_key_jwt'],
  clientDefaults: {
    grant_types: ['authorization_code', 'refresh_token'],
    id_token_signed_response_alg: 'EdDSA',
  },
  enabledJWA: { dPoPSigningAlgValues: [...PROOF_ALGORITHMS] },
  pkce: { required: () => true },
  // The API has already refused every origin that the operator does not allow.
  clientBasedCORS: () => true,
  expiresWithSession: () => false,
  issueRefreshToken: (_context, client) => client.grantTypeAllowed('refresh_token'),
  rotateRefreshToken: true,
  routes: { authorization: '/authorize', registration: '/register', revocation: '/revoke' },
  ttl: {
    AccessToken: (context) => seconds((holders.get(context)?.login?.until ?? 0) - Date.now()),
    ClientCredentials: seconds(LOGIN_LIMITS.longestRecheckMs),
    IdToken: seconds(LOGIN_LIMITS.longestRecheckMs),
    Interaction: seconds(LOGIN_LIMITS.attemptMs),
    Session: seconds(LOGIN_LIMITS.attemptMs),
    RefreshToken: seconds(LOGIN_LIMITS.loginMs),
    Grant: seconds(LOGIN_LIMITS.loginMs),
  },
  features: {
    devInteractions: { enabled: false },
    rpInitiatedLogout: { enabled: false },
    userinfo: { enabled: false },
    pushedAuthorizationRequests: { enabled: false },
    clientCredentials: { enabled: true },
    clientIdMetadataDocument: { enabled: true, ack: 'draft-03' },
    registration: { enabled: true, issueRegistrationAccessToken: false },
    revocation: {
      enabled: true,
      allowedPolicy: (_context, client, token) => token.clientId === client.clientId,
    },
  },
  renderError: showError,
};
