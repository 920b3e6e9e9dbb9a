import * as client from 'openid-client';
import { fetchThrough } from '#libs/platform/egress';
import { clip } from '#libs/base/json';
import {
  CLIENT_REFUSED,
  clientAuthOf,
  kindOf,
  LoginRefused,
  objectIn,
  offlineParametersOf,
  quirksOf,
  withStandardAnswers,
  type Quirks,
} from '#libs/auth/logins';
import type { UpstreamAuth } from './auth.js';
import { TokenUnavailable } from './faults.js';
import { ACCOUNT_LIMITS } from './limits.js';
import { scopeOfAnother } from './scopes.js';
import type { Tokens } from './tokens.js';
import { describeFailure, withServerTls, type Sender } from './provider-tls.js';

export interface Subject {
  readonly token: string;
  readonly type: 'access_token' | 'jwt';
}

export interface Attempt {
  readonly state: string;
  readonly verifier: string;
  /** If it brings no refresh token, one with `prompt=consent` may. */
  readonly mayNeedConsent?: boolean;
}

const TOKEN_TYPE = 'urn:ietf:params:oauth:token-type:';
const LONGEST_MARGIN_MS = 30_000;
const SCOPES = /^[\x20\x21\x23-\x5b\x5d-\x7e]{1,2000}$/;

/** Gatehouse as a client of one server's authorization server. Its methods throw `TokenUnavailable`. */
export class TokenService {
  private readonly configuration: client.Configuration;
  private readonly quirks: Quirks;

  constructor(
    private readonly auth: UpstreamAuth,
    egress: Sender,
  ) {
    const { provider } = auth;
    const metadata = {
      issuer: provider.issuer,
      authorization_endpoint: provider.authorizationEndpoint,
      token_endpoint: provider.tokenEndpoint,
      revocation_endpoint: provider.revocationEndpoint,
    };
    this.quirks = quirksOf(provider.kind ?? kindOf(metadata));
    this.configuration = new client.Configuration(
      metadata,
      auth.client.id,
      undefined,
      clientAuthOf(auth.client),
    );
    const sender = withServerTls(egress, auth);
    const fetch = withStandardAnswers(fetchThrough(sender, ACCOUNT_LIMITS.fetch), auth.client);
    this.configuration[client.customFetch] = (url, options) =>
      fetch(url, options).then(withoutIdToken, (error: unknown) => {
        throw new TokenUnavailable(`its provider cannot be reached (${describeFailure(error)})`);
      });
    // Each endpoint was found to be https or loopback when it was stored.
    client.allowInsecureRequests(this.configuration);
  }

  /**
   * OpenID Connect gives offline access only with `prompt=consent`. Most providers need none, and it
   * stops those who may not consent, so it is sent once an attempt without it has fallen short. A
   * client that registered itself at an OpenID provider needs everyone's consent anyway.
   */
  async begin(
    redirectUri: string,
    scopes: readonly string[],
    needsConsent = false,
  ): Promise<{ url: string; attempt: Attempt }> {
    const { settings, provider } = this.auth;
    // A server can ask for more scopes later, and with no `resource` nothing else holds the audience.
    const foreign =
      this.quirks.audienceInScopes &&
      !this.auth.resource &&
      scopeOfAnother(scopes, this.auth.scopes);
    if (foreign)
      throw new TokenUnavailable(`the server asks for ${clip(foreign)}, a scope of another API`);
    const isOwnClient = settings.clientId === undefined;
    const hasScope = scopes.includes('offline_access');
    const mayPrompt =
      !this.quirks.neverPrompt && (hasScope || (provider.lacksOfflineScope && !isOwnClient));
    const promptsAtOnce = isOwnClient && provider.isOpenId !== false;
    const parameters: Record<string, string> = {
      ...(!isOwnClient && offlineParametersOf(this.quirks, scopes)),
      ...(mayPrompt && (needsConsent || promptsAtOnce) && { prompt: 'consent' }),
      ...settings.parameters,
    };
    const attempt = {
      state: client.randomState(),
      verifier: client.randomPKCECodeVerifier(),
      mayNeedConsent: mayPrompt && parameters.prompt === undefined,
    };
    const url = client.buildAuthorizationUrl(this.configuration, {
      ...parameters,
      ...this.wanted(scopes),
      response_type: 'code',
      redirect_uri: redirectUri,
      state: attempt.state,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, attempt };
  }

  /** Throws `LoginRefused` for an answer that is not this provider's, or that is a refusal. */
  async finish(callback: URL, { state, verifier }: Attempt): Promise<Tokens> {
    const { issuer, sendsIssuer } = this.auth.provider;
    const [named, error] = [callback.searchParams.get('iss'), callback.searchParams.get('error')];
    if (named === null ? sendsIssuer : named !== issuer)
      throw new LoginRefused(
        'login_answer_invalid',
        "The answer is not from the server's provider.",
        {
          claim: 'iss',
          expected: [issuer],
          received: clip(named ?? '', 500),
        },
      );
    if (error !== null)
      throw new LoginRefused('login_denied_by_provider', `The provider refused: ${codeOf(error)}.`);
    const checks = { expectedState: state, pkceCodeVerifier: verifier };
    const tokens = await this.tokensIn(
      client.authorizationCodeGrant(this.configuration, callback, checks, this.resource),
    );
    const { settings, client: own } = this.auth;
    return { ...tokens, client: settings.clientId === undefined ? own : undefined };
  }

  /** A provider checks the client before the code, so a made-up code shows whether it takes the client. */
  refusesClient(redirectUri: string): Promise<boolean> {
    return client
      .genericGrantRequest(this.configuration, 'authorization_code', {
        ...this.resource,
        code: client.randomState(),
        code_verifier: client.randomPKCECodeVerifier(),
        redirect_uri: redirectUri,
      })
      .catch(explain)
      .then(() => false, isClientRefusal);
  }

  async refresh(refreshToken: string, scopes: readonly string[]): Promise<Tokens> {
    // There a refresh token is good for several audiences, so the request must name one.
    const namesScopes = this.quirks.audienceInScopes && scopes.length > 0;
    const tokens = await this.tokensIn(
      client.refreshTokenGrant(this.configuration, refreshToken, {
        ...this.resource,
        ...(namesScopes && { scope: scopes.join(' ') }),
      }),
    );
    return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
  }

  clientCredentials(): Promise<Tokens> {
    return this.grant('client_credentials', {});
  }

  async exchange({ token, type }: Subject): Promise<Tokens> {
    const tokens = await this.grant('urn:ietf:params:oauth:grant-type:token-exchange', {
      subject_token: token,
      subject_token_type: TOKEN_TYPE + type,
      requested_token_type: `${TOKEN_TYPE}access_token`,
    });
    if (tokens.accessToken === token)
      throw new TokenUnavailable('its provider gave back the very token that it was to exchange');
    return tokens;
  }

  /** Does nothing at a provider that has no endpoint for it. */
  async revoke({ accessToken, refreshToken }: Tokens): Promise<void> {
    if (!this.auth.provider.revocationEndpoint) return;
    const revoke = (token: string, hint: string): Promise<void> =>
      client.tokenRevocation(this.configuration, token, { token_type_hint: hint }).catch(explain);
    if (!refreshToken) return revoke(accessToken, 'access_token');
    await revoke(refreshToken, 'refresh_token');
    // Many providers cannot revoke these, and the grant has ended anyway.
    await revoke(accessToken, 'access_token').catch(() => undefined);
  }

  private get resource(): Record<string, string> {
    return this.auth.resource ? { resource: this.auth.resource } : {};
  }

  private wanted(scopes: readonly string[]): Record<string, string> {
    const { settings } = this.auth;
    return {
      ...this.resource,
      ...(scopes.length > 0 && { scope: scopes.join(' ') }),
      ...(settings.audience && { audience: settings.audience }),
    };
  }

  /** A grant that Gatehouse can repeat by itself needs no refresh token. */
  private async grant(type: string, parameters: Record<string, string>): Promise<Tokens> {
    const tokens = await this.tokensIn(
      client.genericGrantRequest(this.configuration, type, {
        ...this.auth.settings.parameters,
        ...this.wanted(this.auth.scopes),
        ...parameters,
      }),
    );
    const { accessToken, defaultScopes } = tokens;
    const { renewAt = Date.now() + ACCOUNT_LIMITS.assumedLifetimeMs } = tokens;
    return { accessToken, renewAt, defaultScopes };
  }

  private async tokensIn(asked: Promise<client.TokenEndpointResponse>): Promise<Tokens> {
    const answer = await asked.catch(explain);
    const { scope = '' } = answer;
    const isDefault = this.auth.scopes.length === 0 && SCOPES.test(scope);
    const defaultScopes = isDefault ? scope.split(' ').filter(Boolean) : undefined;
    return { ...usableTokens(answer), defaultScopes };
  }
}

export const isClientRefusal = (error: unknown): boolean =>
  error instanceof TokenUnavailable && CLIENT_REFUSED.includes(error.code ?? '');

/** An ID token is of no use here, so it cannot be a reason to fail. */
async function withoutIdToken(response: Response): Promise<Response> {
  if (response.status >= 500 || response.status === 429)
    throw new TokenUnavailable(`its provider answered HTTP ${response.status}`);
  const body = response.status === 200 && (await objectIn(response));
  return body ? Response.json({ ...body, id_token: undefined }) : response;
}

function usableTokens(answer: client.TokenEndpointResponse): Tokens {
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds } = answer;
  const longest = Math.max(accessToken.length, refreshToken?.length ?? 0);
  if (answer.token_type !== 'bearer' || !/^[\x21-\x7e]+$/.test(accessToken))
    throw new TokenUnavailable('its provider gave no bearer token');
  if (longest > ACCOUNT_LIMITS.tokenLength)
    throw new TokenUnavailable(
      `its provider gave a token of more than ${ACCOUNT_LIMITS.tokenLength} characters`,
    );
  const renewAt = seconds
    ? Date.now() + seconds * 1000 - Math.min(seconds * 100, LONGEST_MARGIN_MS)
    : undefined;
  return { accessToken, refreshToken, renewAt };
}

/** Anything longer or odder might be an echo of a secret. */
const codeOf = (error: string): string =>
  /^[a-z_]{1,40}$/.test(error) ? error : 'an unknown error';

function explain(error: unknown): never {
  if (error instanceof TokenUnavailable) throw error;
  if (error instanceof Error && error.cause instanceof TokenUnavailable) throw error.cause;
  if (error instanceof client.ResponseBodyError)
    throw new TokenUnavailable(`its provider answered ${codeOf(error.error)}`, error.error);
  if (error instanceof client.WWWAuthenticateChallengeError)
    throw new TokenUnavailable(
      "its provider does not accept Gatehouse's client id and secret",
      'invalid_client',
    );
  const code = error instanceof client.ClientError ? ` (${error.code})` : '';
  throw new TokenUnavailable(`its provider's answer is not valid${code}`);
}
