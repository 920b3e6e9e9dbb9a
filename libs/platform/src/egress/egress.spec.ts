import { once } from 'node:events';
import { createServer } from 'node:http';
import ipaddr from 'ipaddr.js';
import { VERSION } from '#libs/platform/config';
import { CookieJar, Egress, EgressRefused, fetchThrough } from './index.js';

const cleanUps = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

/** A loopback server that redirects wherever `locationOf` says, and otherwise answers. */
async function serve(locationOf = () => undefined, host = '127.0.0.1') {
  const seen = { connections: 0, headers: [] };
  const server = createServer((request, response) => {
    seen.headers.push(request.headers);
    const location = locationOf(request.url);
    response.writeHead(location ? 307 : 200, location ? { location } : {}).end();
  }).on('connection', () => seen.connections++);
  await once(server.listen(0, host), 'listening');
  cleanUps.push(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { seen, port, url: `http://${host}:${port}` };
}

async function send(address, allowed = ['127.0.0.1/32'], followRedirects = true) {
  const egress = new Egress({ egressAllow: allowed.map((range) => ipaddr.parseCIDR(range)) });
  cleanUps.push(() => egress.close());
  const url = new URL(address);
  const credentials = { origin: url.origin, headers: { 'x-key': 'hunter2' } };
  const response = await egress.request({
    url,
    method: 'GET',
    headers: { accept: 'a/b' },
    credentials,
    followRedirects,
  });
  await response.body.dump();
  return response;
}

it.each(['127.0.0.1', 'localhost', '2130706433'])(
  'connects to %s only when loopback is allowed',
  async (host) => {
    const { port, seen } = await serve();
    await expect(send(`http://${host}:${port}`, [])).rejects.toThrow(EgressRefused);
    expect(seen.connections).toBe(0);
    expect((await send(`http://${host}:${port}`)).statusCode).toBe(200);
  },
);

// Other systems give the loopback interface only one IPv4 address.
(process.platform === 'linux' ? it : it.skip)('checks the address at each hop', async () => {
  const closed = await serve(undefined, '127.0.0.2');
  const open = await serve((path) => (path === '/' ? '/next' : closed.url));
  await expect(send(open.url)).rejects.toThrow('may not connect to 127.0.0.2');
  expect([open.seen.headers.length, closed.seen.connections]).toEqual([2, 0]);
});

it('sends credentials to their own origin only', async () => {
  const other = await serve();
  const own = await serve((path) => (path === '/' ? '/next' : `${other.url}/end`));
  expect((await send(own.url)).url.href).toBe(`${other.url}/end`);
  expect(own.seen.headers.map((headers) => headers['x-key'])).toEqual(['hunter2', 'hunter2']);
  expect(other.seen.headers[0].accept).toBe('a/b');
  expect(other.seen.headers[0]).not.toHaveProperty('x-key');
});

it('follows five redirects and no more', async () => {
  const { url } = await serve((path) => (path === '/0' ? undefined : `/${path.slice(1) - 1}`));
  expect((await send(`${url}/5`)).statusCode).toBe(200);
  await expect(send(`${url}/6`)).rejects.toThrow('more than 5 times');
});

it('does not repeat a request that may not be repeated', async () => {
  const { url, seen } = await serve(() => '/again');
  expect((await send(url, undefined, false)).statusCode).toBe(307);
  expect(seen.headers).toHaveLength(1);
});

it('follows no redirect to another scheme', async () => {
  const { url } = await serve(() => 'data:,hello');
  await expect(send(url)).rejects.toThrow('only http and https');
});

function loopbackEgress() {
  const egress = new Egress({ egressAllow: [ipaddr.parseCIDR('127.0.0.1/32')] });
  cleanUps.push(() => egress.close());
  return egress;
}

it('names Gatehouse in every request, unless a User-Agent is configured', async () => {
  const [{ seen, url }, egress] = [await serve(), loopbackEgress()];
  await send(url);
  const fetch = fetchThrough(egress, { maxBytes: 100, timeoutMs: 10_000 });
  await fetch(url, { method: 'POST', headers: { 'User-Agent': 'a-library/1' } });
  const credentials = { origin: url, headers: { 'User-Agent': 'acme/2' } };
  await egress.request({ url: new URL(url), method: 'DELETE', headers: {}, credentials });
  const own = `gatehouse/${VERSION}`;
  expect(seen.headers.map((headers) => headers['user-agent'])).toEqual([own, own, 'acme/2']);
});

it('returns a cookie that came with a redirect, but not to another origin', async () => {
  const elsewhere = await serve();
  const balancer = createServer(({ headers }, response) => {
    const location = headers.cookie === 'route=a' ? elsewhere.url : '/again';
    response.writeHead(307, { location, 'set-cookie': 'route=a; Path=/' }).end();
  });
  await once(balancer.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => balancer.close().closeAllConnections());
  await loopbackEgress().request({
    url: new URL(`http://127.0.0.1:${balancer.address().port}`),
    method: 'GET',
    headers: {},
    cookies: new CookieJar(),
    followRedirects: true,
  });
  expect(elsewhere.seen.headers.map(({ cookie }) => cookie)).toEqual([undefined]);
});
