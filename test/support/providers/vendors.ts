import { Refusal, StandIn } from './stand-in.js';

// docs/reference/identity-providers.md lists the sources of these behaviours.

const OPENID = {
  id_token_signing_alg_values_supported: ['RS256'],
  token_endpoint_auth_methods_supported: ['client_secret_post', 'client_secret_basic'],
};

export class Google extends StandIn {
  client = { clientId: '1234-abc.apps.googleusercontent.com', clientSecret: 'GOCSPX-a_b-c' };
  paths = { authorize: '/o/oauth2/v2/auth', token: '/token' };
  consented = new Set();

  get metadata() {
    return { ...super.metadata, ...OPENID, scopes_supported: ['openid', 'email', 'profile'] };
  }

  decode(half) {
    return half;
  }

  /** Only a consent screen gives a refresh token, and only the first visit shows one unasked. */
  grantsOffline({ scope, access_type: type, prompt }, sub) {
    if (scope.includes('offline_access')) throw new Refusal('invalid_scope');
    const showsConsent = prompt === 'consent' || !this.consented.has(sub);
    this.consented.add(sub);
    return type === 'offline' && showsConsent;
  }
}

export const TENANT = '11111111-2222-3333-4444-555555555555';

/** A tenant in which an admin has consented, and people may not. */
export class Entra extends StandIn {
  client = { clientId: '66666666-7777-8888-9999-000000000000', clientSecret: 'aB8Q~c.d-e_f' };
  paths = { authorize: '/oauth2/v2.0/authorize', token: '/oauth2/v2.0/token' };

  get issuer() {
    return `${this.origin}/${TENANT}/v2.0`;
  }

  documentAt(path) {
    const [, name] = /^\/([^/]+)\/v2\.0\/\.well-known\/openid-configuration$/.exec(path) ?? [];
    const isShared = ['common', 'organizations'].includes(name);
    const base = `${this.origin}/${isShared ? name : TENANT}`;
    return (
      name && {
        ...OPENID,
        issuer: isShared ? `${this.origin}/{tenantid}/v2.0` : this.issuer,
        authorization_endpoint: base + this.paths.authorize,
        token_endpoint: base + this.paths.token,
        jwks_uri: `${this.origin}/keys`,
        subject_types_supported: ['pairwise'],
        scopes_supported: ['openid', 'profile', 'email', 'offline_access'],
        cloud_instance_name: 'microsoftonline.com',
      }
    );
  }

  check({ resource, scope }) {
    if (resource && !scope?.includes(`${resource}/`))
      throw new Refusal('invalid_target', 400, 'AADSTS9010010');
  }

  grantsOffline(query) {
    this.check(query);
    if (!query.scope) throw new Refusal('invalid_request', 400, 'AADSTS900144');
    if (query.prompt === 'consent') throw new Refusal('consent_required', 403, 'AADSTS90094');
    return query.scope.includes('offline_access');
  }

  grantOf(form) {
    this.check(form);
    if (form.grant_type === 'client_credentials' && !/^\S+\/\.default$/.test(form.scope))
      throw new Refusal('invalid_scope');
    return super.grantOf(form);
  }

  idToken(grant) {
    const { groups = [], ...others } = this.claims[grant.sub] ?? {};
    const overage = {
      _claim_names: { groups: 'src1' },
      _claim_sources: { src1: { endpoint: `${this.origin}/getMemberObjects` } },
    };
    const claims = { email_verified: undefined, xms_edov: true, ...others };
    return super.idToken(grant, { ...claims, ...(groups.length > 200 ? overage : { groups }) });
  }
}

/** A path below its issuer has metadata too, which names the root and a registration endpoint of its own. */
export class Atlassian extends StandIn {
  grantEnded = new Refusal('unauthorized_client', 403, 'refresh_token is invalid');

  documentAt(path) {
    const [, below] = /^\/\.well-known\/oauth-authorization-server(.*)$/.exec(path) ?? [];
    if (below === undefined) return undefined;
    return { ...this.metadata, registration_endpoint: `${this.origin}${below}/register` };
  }
}

export class Slack extends StandIn {
  client = { clientId: '2141029472.691202649728', clientSecret: 'e1b9e11dfcd19c1982d5de12' };
  paths = { authorize: '/oauth/v2_user/authorize', token: '/api/oauth.v2.user.access' };
  grantEnded = new Refusal('invalid_refresh_token');
  /** As `oauth.v2.access` answers a code: the bot's token, and inside it the person's. */
  nests = false;

  get metadata() {
    return { ...super.metadata, token_endpoint_auth_methods_supported: ['client_secret_post'] };
  }

  refuse({ error }) {
    return { body: { ok: false, error: error === 'invalid_client' ? 'bad_client_secret' : error } };
  }

  token(form, headers) {
    const user = { ...super.token(form, headers), token_type: 'user' };
    this.refreshTokens.delete(form.refresh_token);
    return this.nests && form.code
      ? { ok: true, access_token: 'of-the-bot', token_type: 'bot', authed_user: user }
      : { ok: true, ...user, authed_user: { id: 'U1' }, enterprise: null };
  }
}
