import { readArguments, readOrigins, readProxyUrl, readToken } from './settings.js';

test('an origin is kept as URLs give theirs', () => {
  const given = ['HTTPS://Wiki.Internal:443/', 'http://[::1]:4000', ' http://bücher.example\r'];
  expect([...readOrigins(given)]).toEqual([
    'https://wiki.internal',
    'http://[::1]:4000',
    'http://xn--bcher-kva.example',
  ]);
});

test.each([
  [[], 'Give --allow'],
  [['wiki.internal:4000'], 'one origin'],
  [['https://*.internal'], 'no wildcard'],
  [['http://a,b'], 'one origin'],
  [['file:///etc'], 'one origin'],
  [['http://wiki:4000/mcp'], 'Write http://wiki:4000 if'],
  [['http://me:secret@wiki'], 'Write http://wiki if'],
  [Array.from({ length: 101 }, (_, port) => `http://wiki:${port + 1}`), 'at most 100'],
])('--allow %j is refused', (origins, words) => {
  expect(() => readOrigins(origins)).toThrow(words);
});

test("only a tenant's proxy URL, and only a bare token, are taken", () => {
  expect(readProxyUrl('https://example.com/t/acme/mcp/').host).toBe('example.com');
  for (const url of ['https://example.com', 'https://example.com/t/acme/mcp/wiki', 'acme'])
    expect(() => readProxyUrl(url)).toThrow("the tenant's proxy URL");
  expect(readToken('\uFEFFghc_a-B_1\r\n')).toBe('ghc_a-B_1');
  expect(() => readToken('"ghc_a"')).toThrow('Remove any quotes');
  expect(() => readToken(' ')).toThrow('must be set');
});

test('the URL may stand anywhere among the origins, but only once', () => {
  const [url, a, b] = ['https://localhost/t/acme/mcp', 'http://localhost:1', 'http://localhost:2'];
  for (const read of [
    readArguments(url, [a, b]),
    readArguments(undefined, [a, b, url]),
    readArguments(undefined, [a, url, b]),
  ])
    expect([read.url.href, ...read.origins]).toEqual([url, a, b]);
  expect(() => readArguments(undefined, [url, a, url])).toThrow('takes no path');
  expect(() => readArguments(undefined, [a])).toThrow("tenant's proxy URL");
});
