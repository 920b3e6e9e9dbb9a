import type { Config } from '#libs/platform/config';

/** The one scope. What a token may do is up to the policy. */
export const MCP_SCOPE = 'mcp';

export interface Addresses {
  /** The tenant's part of the API, and so the path of its cookies. */
  readonly home: string;
  readonly callback: string;
  /** The issuer of its authorization server. */
  readonly issuer: string;
  readonly proxy: string;
  readonly scim: string;
}

export function addressesOf(
  { apiUrl, proxyUrl }: Pick<Config, 'apiUrl' | 'proxyUrl'>,
  slug: string,
): Addresses {
  const home = `${apiUrl}/v1/tenants/${slug}`;
  return {
    home,
    callback: `${home}/login/callback`,
    issuer: `${home}/oauth`,
    proxy: `${proxyUrl}/t/${slug}/mcp`,
    scim: `${home}/scim/v2`,
  };
}

/** The server that a resource indicator names, or `toolsets/NAME`. It is empty for all servers, and nothing if it is not this tenant's. */
export function serverOfResource({ proxy }: Addresses, resource: string): string | undefined {
  const href = URL.parse(resource)?.href ?? '';
  const match = href.startsWith(proxy)
    ? /^(?:\/((?:toolsets\/)?[\w-]{1,40}))?\/?$/.exec(href.slice(proxy.length))
    : null;
  return match ? (match[1] ?? '') : undefined;
}
