import { readSettings } from '#libs/platform/config';
import { clientAddress } from './client-address.js';

const TRUSTED = '10.0.0.0/8, fd00::/8';

it.each([
  ['none', '10.0.0.1', '192.0.2.1', '10.0.0.1'],
  [TRUSTED, '192.0.2.9', '192.0.2.1', '192.0.2.9'],
  [TRUSTED, '10.0.0.1', undefined, '10.0.0.1'],
  [TRUSTED, '::ffff:10.0.0.1', '192.0.2.1', '192.0.2.1'],
  [TRUSTED, '10.0.0.1', '10.9.9.9, 192.0.2.1, 10.0.0.2', '192.0.2.1'],
  [TRUSTED, 'fd00::1', '[2001:db8::1]:4711', '2001:db8::1'],
  [TRUSTED, '10.0.0.1', '192.0.2.1:4711', '192.0.2.1'],
  [TRUSTED, '10.0.0.1', '192.0.2.1, <b>unknown', '10.0.0.1'],
  [TRUSTED, '10.0.0.1', 'fe80::1%text', '10.0.0.1'],
])('trusting %s, takes %s that forwards for %s as %s', (ranges, peer, forwarded, expected) => {
  const { trustedProxies } = readSettings({ GATEHOUSE_TRUSTED_PROXIES: ranges });
  const request = { socket: { remoteAddress: peer }, headers: { 'x-forwarded-for': forwarded } };
  expect(clientAddress(request, trustedProxies)).toBe(expected);
});
