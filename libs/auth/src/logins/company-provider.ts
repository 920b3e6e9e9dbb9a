import * as client from 'openid-client';
import type { LoginProvider } from '#libs/database';
import { fetchThrough, type Egress } from '#libs/platform/egress';
import { claimAt } from '#libs/auth/identity';
import { clip, type JsonObject } from '#libs/base/json';
import type { Keyring } from '#libs/keyring';
import { describeError } from '#libs/platform/log';
import { isPlainLoopback } from './discover-provider.js';
import { explain, rootOf } from './explain.js';
import { LoginRefused, ProviderDown } from './faults.js';
import { LOGIN_LIMITS } from './limits.js';
import {
  acceptedScopes,
  GRANT_ENDED,
  kindOf,
  offlineParametersOf,
  quirksOf,
  type Quirks,
} from './quirks.js';
import { clientAuthOf, withStandardAnswers, type ClientCredentials } from './token-endpoint.js';

/** What a browser keeps while it is away at the provider. */
export interface Attempt {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

/** What the provider last said of a person. */
export interface Answer {
  readonly claims: JsonObject;
  /** Then its silence later is a fault, and does not mean that the person has no groups. */
  readonly usedUserInfo: boolean;
  readonly refreshToken: string | undefined;
  readonly accessToken: string;
  /** As it was granted. Some providers give a new ID token only if a refresh asks for it again. */
  readonly scope: string | undefined;
  /** In milliseconds since 1970. */
  readonly accessExpiresAt: number | undefined;
}

type Tokens = client.TokenEndpointResponse & client.TokenEndpointResponseHelpers;

/** Other errors are Gatehouse's own, and a wrong client secret must not sign everyone out. */
const OF_THE_PERSON = [...GRANT_ENDED, 'access_denied'];
const SECRET_PLACE = 'login-provider';

export const sealClientSecret = (keyring: Keyring, secret: string): Buffer =>
  keyring.encrypt(secret, SECRET_PLACE);

/** Gatehouse as a client of the company's OIDC provider. */
export class CompanyProvider {
  private readonly configuration: client.Configuration;
  private readonly quirks: Quirks;

  constructor(
    private readonly row: LoginProvider,
    keyring: Keyring,
    egress: Egress,
  ) {
    const metadata = JSON.parse(row.metadata) as client.ServerMetadata;
    const secret = row.sealedSecret && keyring.decrypt(row.sealedSecret, SECRET_PLACE);
    const takesBasic =
      metadata.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
    const credentials: ClientCredentials = {
      id: row.clientId,
      secret: secret ?? undefined,
      authentication: takesBasic ? 'basic' : 'post',
    };
    this.quirks = quirksOf(kindOf(metadata));
    this.configuration = new client.Configuration(
      metadata,
      row.clientId,
      undefined,
      clientAuthOf(credentials),
    );
    const fetch = withStandardAnswers(fetchThrough(egress, LOGIN_LIMITS.fetch), credentials);
    this.configuration[client.customFetch] = async (url, options) => {
      const response = await fetch(url, options).catch((error: unknown) => {
        throw new ProviderDown(describeError(error));
      });
      if (response.status >= 500 || response.status === 429)
        throw new ProviderDown(`it answered with HTTP ${response.status}`);
      return response;
    };
    client.enableNonRepudiationChecks(this.configuration);
    if (isPlainLoopback(new URL(row.issuer))) client.allowInsecureRequests(this.configuration);
  }

  async begin(callback: string): Promise<{ url: string; attempt: Attempt }> {
    const attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const { scopes, parameters } = this.row.settings;
    const url = client.buildAuthorizationUrl(this.configuration, {
      // An owner who sets `access_type` has decided how refresh tokens are asked for.
      ...(!parameters.access_type && offlineParametersOf(this.quirks, scopes)),
      ...parameters,
      redirect_uri: callback,
      scope: acceptedScopes(this.quirks, scopes).join(' '),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, attempt };
  }

  async finish(callback: URL, { state, nonce, verifier }: Attempt): Promise<Answer> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    try {
      return await this.answerIn(
        await client.authorizationCodeGrant(this.configuration, callback, checks),
      );
    } catch (error) {
      throw explain(error, callback.searchParams);
    }
  }

  async askAgain(last: Answer): Promise<Answer> {
    if (!last.refreshToken) throw new ProviderDown('it gave no refresh token');
    let tokens: Tokens | undefined;
    try {
      tokens = await client.refreshTokenGrant(
        this.configuration,
        last.refreshToken,
        last.scope ? { scope: last.scope } : {},
      );
      return await this.answerIn(tokens, last);
    } catch (error) {
      const fault = explain(error);
      const isOfPerson =
        error instanceof client.ResponseBodyError && OF_THE_PERSON.includes(error.error);
      if (isOfPerson || error instanceof LoginRefused) throw fault;
      throw Object.assign(fault instanceof ProviderDown ? fault : new ProviderDown(fault.message), {
        refreshToken: tokens?.refresh_token,
      });
    }
  }

  private async answerIn(tokens: Tokens, last?: Answer): Promise<Answer> {
    const given = tokens.claims();
    const subject = last ? String(last.claims.sub) : String(given?.sub);
    if (given && given.sub !== subject) {
      const mismatch = { claim: 'sub', expected: [subject], received: clip(given.sub) };
      throw new LoginRefused(
        'login_answer_invalid',
        'The provider answered for someone else.',
        mismatch,
      );
    }
    const isWhole =
      given?.email !== undefined && claimAt(given, this.row.settings.groupsClaim) !== undefined;
    const more = isWhole ? undefined : await this.userInfo(tokens.access_token, subject);
    if (!isWhole && !more && last?.usedUserInfo)
      throw new ProviderDown('it has stopped giving its userinfo');
    // An address and the word for it come from the same source, or one could vouch for the other.
    const address = given?.email === undefined ? more : given;
    const fresh = {
      ...more,
      ...given,
      email: address?.email,
      email_verified: address?.email_verified,
    };
    const seconds = tokens.expiresIn();
    return {
      // Without an ID token, what the userinfo does not repeat is still the last word, but for groups.
      claims: given
        ? fresh
        : {
            ...last?.claims,
            ...(more && { [this.row.settings.groupsClaim]: undefined, ...fresh }),
          },
      refreshToken: tokens.refresh_token ?? last?.refreshToken,
      usedUserInfo: more !== undefined,
      accessToken: tokens.access_token,
      scope: last ? last.scope : tokens.scope,
      accessExpiresAt: seconds === undefined ? undefined : Date.now() + seconds * 1000,
    };
  }

  /** Some providers keep groups or the address out of the ID token. Not all let a client read this. */
  private async userInfo(accessToken: string, subject: string): Promise<JsonObject | undefined> {
    if (!this.configuration.serverMetadata().userinfo_endpoint) return undefined;
    return client
      .fetchUserInfo(this.configuration, accessToken, subject)
      .catch((error: unknown) => {
        if (rootOf(error) instanceof ProviderDown) throw error;
        return undefined;
      });
  }
}
