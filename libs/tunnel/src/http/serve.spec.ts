import { once } from 'node:events';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { agentOver, directConnect, TlsPools } from '#libs/platform/egress';
import { linkPair } from '../../../../test/support/links.js';
import { serveOnLoopback } from '../../../../test/support/loopback.js';
import { asFailure } from '../../../mcp/src/transports/http-body.js';
import { offerOf, requestOver } from './request.js';
import { certificateCache, serveHttp } from './serve.js';

const ORIGIN = 'https://localhost:1';

/** `request` goes through a connector that allows one origin. `heads` are those that it was released. */
function connector(origin, pools) {
  const heads = [];
  const certificates = certificateCache();
  const service = { origins: new Set([origin]), pools, certificates, onRefusal() {}, onError() {} };
  const { near } = linkPair((stream, offer) => {
    stream.once('released', (head) => heads.push(JSON.parse(head)));
    serveHttp(stream, offer, service);
  });
  async function request(given = {}, onAccepted = () => {}) {
    const hop = { origin, path: '/', method: 'POST', headers: {}, ...given };
    const stream = near.offer(offerOf(hop));
    await once(stream, 'accepted');
    onAccepted();
    return requestOver(stream, hop);
  }
  return { request, heads, certificates };
}

test.each([
  ['connect', 'not_run'],
  ['read', 'outcome_unknown'],
  ['write', 'outcome_unknown'],
])('EHOSTUNREACH from a %s is %s, with a connector or without', async (syscall, kind) => {
  const error = Object.assign(new Error('failed'), { code: 'EHOSTUNREACH', syscall });
  const pools = { agentFor: () => ({ request: () => Promise.reject(error) }) };
  const relayed = await connector(ORIGIN, pools).request().catch(asFailure);
  expect([asFailure(error).kind, relayed.kind]).toEqual([kind, kind]);
});

test('certificates travel only when the connector lacks them', async () => {
  const used = [];
  const answer = async () => ({ statusCode: 200, headers: {}, body: Readable.from([]) });
  const pools = { agentFor: (_origin, tls) => used.push(tls?.key) && { request: answer } };
  const { request, heads, certificates } = connector(ORIGIN, pools);
  const withKey = (id) => ({ tls: { id, origin: ORIGIN, cert: 'cert', key: `key ${id}` } });
  for (const given of [withKey('a'), withKey('a'), withKey('b'), {}]) await request(given);
  await request(withKey('a'), () => certificates.clear());
  await request(withKey('a'));
  expect(used).toEqual(['key a', 'key a', 'key b', undefined, 'key a', 'key a']);
  expect(heads.map(({ tls }) => tls?.id ?? '-').join('')).toBe('a-b--a');
});

test('no path, header or spelling leads to another host', async () => {
  const server = await serveOnLoopback(({ url, headers }, response) =>
    response.end(`${headers.host} ${url}`),
  );
  const { origin, host, port } = new URL(server.url);
  const other = `localhost:${port}`;
  const pools = new TlsPools((startTls) =>
    agentOver((to, at) => directConnect(to, at, {}), startTls),
  );
  const { request } = connector(origin, pools);
  try {
    for (const path of [`//${other}/`, `/\\${other}/`, `/@${other}/`]) {
      const { body } = await request({ path, headers: { HOST: other } });
      expect(await text(body)).toBe(`${host} ${path}`);
    }
    await expect(request({ path: `http://${other}/` })).rejects.toThrow('MALFORMED');
    await expect(request({ headers: { a: `b\r\nhost: ${other}` } })).rejects.toThrow('INVALID_ARG');
    for (const spelling of [`http://${other}`, `${origin}@${other}`, `https://${host}`])
      await expect(request({ origin: spelling })).rejects.toThrow('NOT_ALLOWED');
  } finally {
    await pools.close();
    server.stop();
  }
});
