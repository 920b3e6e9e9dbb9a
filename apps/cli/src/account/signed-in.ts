import { Client } from '#libs/api-client';
import { Failure } from '../terminal/exit.js';
import { apiUrlOrDefault, givenApiUrl } from './api-url.js';
import { loadFetch } from './load-fetch.js';
import { findLogin } from './logins.js';

export const keyInEnvironment = (): string | undefined =>
  process.env.GATEHOUSE_API_KEY?.trim() || undefined;

export const isToken = (key: string): boolean => /^eyJ[\w-]*\.[\w-]+\.[\w-]*$/.test(key);

export function clientFor(apiUrl: string, key: string | undefined, slug?: string): Client {
  if (key !== undefined && !/^[ -~]+$/.test(key))
    throw new Failure('credential', 'The key must be one line of ASCII, with nothing around it.');
  return new Client({
    apiUrl,
    slug,
    headers: key ? { authorization: `Bearer ${key}` } : {},
    loadFetch,
  });
}

/** A key names its tenant. A token does not. */
export async function slugOf(apiUrl: string, key: string): Promise<string> {
  if (isToken(key)) throw new Failure('usage', 'With a token, name the tenant: --tenant SLUG.');
  return (await clientFor(apiUrl, key).call('GET /v1/me')).tenant.slug;
}

/** The client for GATEHOUSE_API_KEY, or else for a stored login, whose key goes only to its own URL. */
export async function signedIn({ tenant }: { readonly tenant?: string }): Promise<Client> {
  const key = keyInEnvironment();
  if (key) {
    const apiUrl = apiUrlOrDefault();
    return clientFor(apiUrl, key, tenant ?? (await slugOf(apiUrl, key)));
  }
  const { apiUrl, apiKey, slug } = await findLogin(tenant, givenApiUrl());
  return clientFor(apiUrl, apiKey, slug);
}

export const keyOf = ({ connection }: Client): string =>
  connection.headers?.authorization?.replace('Bearer ', '') ?? '';

/** A line that names the variable, if one keeps a login at this URL from being used. */
export function overriding(apiUrl: string): string[] {
  const isElsewhere = (givenApiUrl() ?? apiUrl) !== apiUrl;
  const variable = keyInEnvironment() ? 'GATEHOUSE_API_KEY' : isElsewhere && 'GATEHOUSE_API_URL';
  return variable ? [`While ${variable} is set, commands follow it and not this login.`] : [];
}
