import * as client from 'openid-client';
import type { Fetch } from '#libs/platform/egress';
import { isObject, type JsonObject } from '#libs/base/json';
import { CLIENT_REFUSED, MEANS_BEARER, MEANS_INVALID_GRANT } from './quirks.js';

export interface ClientCredentials {
  readonly id: string;
  readonly secret?: string;
  readonly authentication: 'basic' | 'post';
}

const basic = (parts: readonly string[]): string =>
  `Basic ${Buffer.from(parts.join(':')).toString('base64')}`;

/**
 * RFC 6749 form-encodes both halves of Basic, and many providers, such as Google, do not decode
 * them. So only what a decoder would misread is encoded, which leaves most secrets the same to both.
 */
const encodedBasic = (id: string, secret: string): string =>
  basic([id, secret].map((part) => part.replace(/[%+:]/g, encodeURIComponent)));

export function clientAuthOf({ id, secret, authentication }: ClientCredentials): client.ClientAuth {
  if (!secret) return client.None();
  if (authentication === 'post') return client.ClientSecretPost(secret);
  return (_server, _client, _body, headers) =>
    headers.set('authorization', encodedBasic(id, secret));
}

/** Gives the answers to forms as RFC 6749 has them. A secret that was refused encoded is tried as it is. */
export function withStandardAnswers(fetch: Fetch, { id, secret = '' }: ClientCredentials): Fetch {
  const [encoded, plain] = [encodedBasic(id, secret), basic([id, secret])];
  return async (url, init) => {
    if (init?.method !== 'POST') return fetch(url, init);
    const response = await fetch(url, init);
    const headers = new Headers(init.headers);
    const hasOtherReading = plain !== encoded && headers.get('authorization') === encoded;
    if (!hasOtherReading || !(await refusesClient(response))) return standardized(response);
    headers.set('authorization', plain);
    return standardized(await fetch(url, { ...init, headers }));
  };
}

export async function objectIn(response: Response): Promise<JsonObject | undefined> {
  const body: unknown = await response
    .clone()
    .json()
    .catch(() => undefined);
  return isObject(body) ? body : undefined;
}

const refusesClient = async (response: Response): Promise<boolean> =>
  response.status === 401 || CLIENT_REFUSED.includes(String((await objectIn(response))?.error));

async function standardized(response: Response): Promise<Response> {
  const body = response.status < 500 && response.status !== 429 && (await objectIn(response));
  if (!body) return response;
  // Slack and GitHub send errors with HTTP 200.
  if (typeof body.error === 'string') {
    const { error_description: said } = body;
    const error = MEANS_INVALID_GRANT.test(String(said)) ? 'invalid_grant' : body.error;
    return Response.json({ error, error_description: said }, { status: 400 });
  }
  return response.status === 200 ? Response.json(tokensIn(body)) : response;
}

function tokensIn(body: JsonObject): JsonObject {
  // Slack nests the person's token, beside one for its bot.
  const { authed_user: user } = body;
  const own = isObject(user) && typeof user.access_token === 'string' ? user : body;
  const given = Object.fromEntries(Object.entries(own).filter(([, value]) => value !== null));
  const { token_type: type = 'Bearer' } = given;
  return { ...given, token_type: MEANS_BEARER.includes(type) ? 'Bearer' : type };
}
