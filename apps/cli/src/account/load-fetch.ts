const hasProxy = (): boolean =>
  Object.entries(process.env).some(([name, value]) => value && /^https?_proxy$/i.test(name));

let loading: Promise<typeof fetch> | undefined;

async function proxiedFetch(): Promise<typeof fetch> {
  const [{ readProxies }, { trustedAgent }, undici] = await Promise.all([
    import('#libs/platform/config'),
    import('#libs/platform/egress'),
    import('undici'),
  ]);
  const dispatcher = trustedAgent(readProxies(process.env), 300_000);
  // Node's own fetch is another version of undici, with other types.
  const send = undici.fetch as unknown as (url: unknown, init: object) => Promise<Response>;
  return (url, init) => send(url, { ...init, dispatcher });
}

/** Node's fetch ignores the proxy variables. What honours them is slow to load, so only those who set one wait for it. */
export async function loadFetch(): Promise<typeof fetch> {
  return hasProxy() ? (loading ??= proxiedFetch()) : fetch;
}
