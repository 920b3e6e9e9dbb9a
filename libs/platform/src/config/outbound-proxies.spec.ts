import fc from 'fast-check';
import {
  isListed,
  readProxies,
  readSettings,
  requireUsableProxies,
  StartupError,
  warningsAbout,
} from './index.js';

const HTTPS_PROXY = 'http://proxy.example:3128';

it.each([
  ['proxy.example:3128', { host: 'proxy.example', port: 3128, secure: false }],
  [' HTTP://proxy.example/\r', { host: 'proxy.example', port: 80, authorization: undefined }],
  ['https://[fd00::1]', { host: 'fd00::1', port: 443, secure: true }],
  ['CORP%5Cme:p@ss%23100%@10.0.0.1:8080', { authorization: `Basic ${btoa('CORP\\me:p@ss#100%')}` }],
])('reads the proxy %j', (value, expected) => {
  expect(readSettings({ HTTPS_PROXY: value }).outboundProxies.https).toMatchObject(expected);
});

it('prefers lower case, and takes an empty variable as unset', () => {
  const proxies = readProxies({
    HTTPS_PROXY,
    https_proxy: 'b:1',
    HTTP_PROXY: 'c:1',
    http_proxy: '',
  });
  expect([proxies.https.host, proxies.http.host]).toEqual(['b', 'c']);
});

it.each([
  { HTTPS_PROXY: ' ', NO_PROXY: 'a' },
  { ALL_PROXY: 'socks5://a:1080' },
  { HTTPS_PROXY: 'socks5://a:1080', NO_PROXY: 'a.example,*' },
])('has no proxy with %j', (environment) => {
  expect(readSettings(environment).outboundProxies).toBeUndefined();
});

it.each(['socks5://me:hunter2@a:1080', 'http://me:12#hunter2@a:1', 'http://me:hunter2/@a', 'a b'])(
  'starts no service with %s, without repeating it',
  (value) => {
    const { outboundProxies } = readSettings({ https_proxy: value });
    expect(() => requireUsableProxies(outboundProxies)).toThrow(/^https_proxy must(?!.*hunter2)/);
  },
);

it.each([
  ['example.com', 'example.com a.b.example.com EXAMPLE.com.', 'badexample.com example.com.evil'],
  ['.example.com', 'example.com a.example.com', 'aexample.com'],
  ['*.Example.com.', 'a.example.com', 'example.org'],
  ['a.example:443,b.example:80', 'a.example', 'b.example'],
  [' a.example , b.example c.example;d.example,', 'a.example b.example c.example d.example', 'e'],
  ['10.0.0.0/8,fd00::/8', '10.1.2.3 [fd00::1] ::ffff:10.0.0.1', '11.0.0.1 10.example fe80::1'],
  [
    '10.0.0.1,fd00::1,[fd00::2]:443,10.0.0.2:80',
    '10.0.0.1 fd00:0::1 fd00::2',
    '110.0.0.1 10.0.0.2',
  ],
  ['bücher.example', 'xn--bcher-kva.example', 'bucher.example'],
  ['*:443', 'b.example 192.0.2.1', ''],
  ['', 'localhost app.localhost 127.0.0.2 ::1', 'example.com'],
  ['10.*,0.1,.,10.0.0.0/99,example.com/path', '', '10.0.0.1 0.0.0.1 example.com'],
])('NO_PROXY=%s', (NO_PROXY, direct, proxied) => {
  const { direct: patterns } = readProxies({ HTTPS_PROXY, NO_PROXY }).https;
  const hosts = `${direct} ${proxied}`.split(' ').filter(Boolean);
  expect(hosts.filter((host) => isListed(patterns, host, 443)).join(' ')).toBe(direct);
});

it('takes any NO_PROXY, and covers every host only for a *', () => {
  const part = fc.constantFrom('.', ',', ':', '/', '[', ']', '::', '0', '10', 'a', ' ', '%', 'é');
  fc.assert(
    fc.property(fc.array(part, { maxLength: 12 }), (parts) => {
      const { direct } = readProxies({ HTTPS_PROXY, NO_PROXY: parts.join('') }).https;
      return !isListed(direct, 'example.com', 443);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('leaves only names to the proxy', () => {
  expect(() => readProxies({ HTTPS_PROXY, GATEHOUSE_EGRESS_PROXY_RESOLVES: '10.0.0.0/8' })).toThrow(
    StartupError,
  );
});

it.each([
  [{ HTTPS_PROXY, https_proxy: HTTPS_PROXY, NO_PROXY: '.a' }, /^$/],
  [{ HTTP_PROXY: HTTPS_PROXY }, /https goes out without a proxy/],
  [{ HTTPS_PROXY, NO_PROXY: 'a', no_proxy: 'b' }, /NO_PROXY is ignored/],
  [{ HTTPS_PROXY, no_proxy: 'a,10.*' }, /Entry 2 of no_proxy/],
  [{ HTTPS_PROXY, GATEHOUSE_EGRESS_PROXY_RESOLVES: '*' }, /any address that the proxy allows/],
])('warns about %j', (environment, warning) => {
  expect(warningsAbout(environment).join()).toMatch(warning);
});
