import { isIP } from 'node:net';
import { readSettings } from '#libs/platform/config';
import { EgressRefused, guardedRoute } from './index.js';

// Nothing here connects, or asks a resolver.
const PUBLIC = '93.184.216.34';
const DNS = {
  'public.example': ['2606:2800::1', PUBLIC],
  'private.example': ['10.0.0.1'],
  'mixed.example': [PUBLIC, '10.0.0.1'],
  'local.example': [PUBLIC, '127.0.0.1'],
};

async function routeTo(host, protocol = 'https', variables = {}, port = 443) {
  const settings = readSettings({ HTTPS_PROXY: '10.9.9.9:1', HTTP_PROXY: 'b:2', ...variables });
  const find = async (name) => {
    if (!DNS[name]) throw Object.assign(new Error(), { code: 'ENOTFOUND' });
    return DNS[name].map((address) => ({ address, family: isIP(address) }));
  };
  const { proxy, addresses } = await guardedRoute({ host, port, protocol }, settings, find);
  return [proxy?.variable ?? 'direct', ...(addresses ?? [])].join(' ');
}

it('gives the proxy a name only where a certificate is checked', async () => {
  const addresses = `${PUBLIC} 2606:2800::1`;
  expect(await routeTo('public.example')).toBe('HTTPS_PROXY');
  expect(await routeTo('public.example', 'http')).toBe(`HTTP_PROXY ${addresses}`);
  expect(await routeTo('public.example', 'tcp')).toBe(`HTTPS_PROXY ${addresses}`);
  expect(await routeTo('public.example', 'tcp', {}, 80)).toBe(`HTTP_PROXY ${addresses}`);
});

it.each(['private.example', '10.0.0.1', '10.9.9.9'])(
  'refuses %s unless its range is allowed',
  async (host) => {
    for (const variables of [{}, { GATEHOUSE_EGRESS_PROXY_RESOLVES: '*' }])
      await expect(routeTo(host, 'https', variables)).rejects.toThrow(EgressRefused);
    expect(await routeTo(host, 'https', { GATEHOUSE_EGRESS_ALLOW: '10.0.0.0/8' })).toBe(
      'HTTPS_PROXY',
    );
  },
);

it('keeps the name from the proxy if it has a forbidden address too', async () => {
  expect(await routeTo('mixed.example')).toBe(`HTTPS_PROXY ${PUBLIC}`);
  expect(await routeTo('mixed.example', 'http')).toBe(`HTTP_PROXY ${PUBLIC}`);
});

it.each(['localhost:1', '127.0.0.2:1', 'https://[::1]'])(
  'sends loopback through %s, which is on this machine',
  async (HTTPS_PROXY) => {
    expect(await routeTo('127.0.0.1', 'https', { HTTPS_PROXY })).toBe('HTTPS_PROXY');
    expect(await routeTo('local.example', 'https', { HTTPS_PROXY })).toBe('HTTPS_PROXY');
    expect(await routeTo('127.0.0.1', 'http', { HTTPS_PROXY })).toBe('direct');
    expect(await routeTo('127.0.0.1', 'https', { HTTPS_PROXY, NO_PROXY: '127.0.0.1' })).toBe(
      'direct',
    );
    await expect(
      routeTo('127.0.0.1', 'https', { HTTPS_PROXY, GATEHOUSE_EGRESS_ALLOW: 'none' }),
    ).rejects.toThrow(EgressRefused);
  },
);

it('fails only what would go through a SOCKS proxy', async () => {
  const variables = { HTTPS_PROXY: 'socks5://127.0.0.1:1', NO_PROXY: 'private.example' };
  await expect(routeTo('public.example', 'https', variables)).rejects.toThrow('not a SOCKS one');
  for (const host of ['private.example', 'localhost'])
    expect(await routeTo(host, 'https', variables)).toBe('direct');
});

it('leaves a name to the proxy only if the operator says so', async () => {
  const listing = (names) => ({ GATEHOUSE_EGRESS_PROXY_RESOLVES: names });
  await expect(routeTo('a.outside.example', 'https', listing('other.example'))).rejects.toThrow(
    /cannot be found.*GATEHOUSE_EGRESS_PROXY_RESOLVES/,
  );
  for (const names of ['outside.example', '*'])
    expect(await routeTo('a.outside.example', 'http', listing(names))).toBe('HTTP_PROXY');
});

it('goes around the proxy only to what NO_PROXY or loopback covers', async () => {
  expect(await routeTo('public.example', 'https', { NO_PROXY: '.example' })).toBe('direct');
  expect(await routeTo('mixed.example', 'https', { NO_PROXY: '10.0.0.0/8' })).toBe(
    'direct 10.0.0.1',
  );
  expect(await routeTo('local.example')).toBe('direct 127.0.0.1');
});
