import { createHash, randomUUID } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { serveOnLoopback } from '../loopback.js';
import { mint, newKey } from '../mock-provider.js';

const KEY = newKey('RS256');

export class Refusal {
  constructor(
    readonly error,
    readonly status = 400,
    readonly description = undefined,
  ) {}
}

/**
 * An authorization server on loopback that keeps to RFC 6749 and demands PKCE. A subclass says where
 * a real provider differs. It signs in whom the cookie `who` names.
 */
export class StandIn {
  client = { clientId: 'gatehouse', clientSecret: 'the-secret_of-gatehouse' };
  paths = { authorize: '/authorize', token: '/token' };
  /** Replaces parts of its metadata. */
  overrides = {};
  /** More claims of the ID token, by subject. */
  claims = {};
  /** The query of every authorization request. */
  asked = [];
  registeredAt = [];
  codes = new Map();
  accessTokens = new Map();
  refreshTokens = new Map();

  async start() {
    const server = await serveOnLoopback(async (request, response) => {
      const { status = 200, headers, body } = await this.answer(request);
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      response.end(JSON.stringify(body));
    });
    return Object.assign(this, { origin: server.origin, stop: server.stop });
  }

  get issuer() {
    return this.origin;
  }

  get metadata() {
    return {
      issuer: this.issuer,
      authorization_endpoint: this.origin + this.paths.authorize,
      token_endpoint: this.origin + this.paths.token,
      jwks_uri: `${this.origin}/keys`,
      code_challenge_methods_supported: ['S256'],
    };
  }

  documentAt(path) {
    return /^\/\.well-known\/(openid-configuration|oauth-authorization-server)$/.test(path)
      ? this.metadata
      : undefined;
  }

  async answer(request) {
    const { pathname, searchParams } = new URL(request.url, this.origin);
    const document = this.documentAt(pathname);
    if (document) return { body: { ...document, ...this.overrides } };
    if (pathname === '/keys') return { body: { keys: [KEY.jwk] } };
    try {
      if (pathname.endsWith(this.paths.authorize))
        return this.authorize(Object.fromEntries(searchParams), request.headers.cookie);
      const body = await readText(request);
      if (pathname.endsWith('/register')) return { status: 201, body: this.register(pathname) };
      if (!pathname.endsWith(this.paths.token)) return { status: 404 };
      return { body: this.token(Object.fromEntries(new URLSearchParams(body)), request.headers) };
    } catch (error) {
      if (error instanceof Refusal) return this.refuse(error);
      throw error;
    }
  }

  refuse({ error, status, description }) {
    return { status, body: { error, error_description: description } };
  }

  register(path) {
    this.registeredAt.push(path);
    return { client_id: this.client.clientId, client_secret: this.client.clientSecret };
  }

  authorize(query, cookie) {
    this.asked.push(query);
    if (query.code_challenge_method !== 'S256') throw new Refusal('invalid_request');
    const [code, sub] = [randomUUID(), /who=([^;]+)/.exec(cookie)[1]];
    this.codes.set(code, { ...query, sub, isOffline: this.grantsOffline(query, sub) });
    const back = new URLSearchParams({ code, state: query.state });
    return { status: 302, headers: { location: `${query.redirect_uri}?${back}` } };
  }

  /** Given the query and the subject. It may also refuse. */
  grantsOffline() {
    return true;
  }

  decode(half) {
    return decodeURIComponent(half.replaceAll('+', ' '));
  }

  authenticate(form, { authorization }) {
    const pair = authorization && /^([^:]*):(.*)$/.exec(atob(authorization.slice('Basic '.length)));
    const [id, secret] = pair
      ? pair.slice(1).map((half) => this.decode(half))
      : [form.client_id, form.client_secret];
    if (id !== this.client.clientId || secret !== this.client.clientSecret)
      throw new Refusal('invalid_client', 401);
  }

  grantOf(form) {
    if (form.grant_type === 'client_credentials') return { ...form, sub: 'a machine' };
    if (form.grant_type === 'refresh_token') {
      const grant = this.refreshTokens.get(form.refresh_token);
      if (!grant) throw this.grantEnded;
      return { ...grant, nonce: undefined };
    }
    const grant = this.codes.get(form.code);
    this.codes.delete(form.code);
    const challenge = createHash('sha256').update(String(form.code_verifier)).digest('base64url');
    if (grant?.code_challenge !== challenge || grant.redirect_uri !== form.redirect_uri)
      throw new Refusal('invalid_grant');
    return grant;
  }

  grantEnded = new Refusal('invalid_grant');

  token(form, headers) {
    this.authenticate(form, headers);
    const grant = this.grantOf(form);
    const [access, refresh] = [randomUUID(), grant.isOffline ? randomUUID() : undefined];
    this.accessTokens.set(access, grant);
    if (refresh) this.refreshTokens.set(refresh, grant);
    return {
      access_token: access,
      token_type: 'Bearer',
      expires_in: 3599,
      refresh_token: refresh,
      scope: grant.scope,
      id_token: grant.scope?.split(' ').includes('openid') ? this.idToken(grant) : undefined,
    };
  }

  idToken({ sub, nonce }, claims = this.claims[sub]) {
    const usual = { iss: this.issuer, aud: this.client.clientId, roles: undefined };
    const address = { email: `${sub}@example.com`, email_verified: true };
    return mint(KEY, { ...usual, sub, nonce, ...address, ...claims });
  }
}
