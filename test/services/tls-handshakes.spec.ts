// Gatehouse's side of TLS against real handshakes, without an installation around it.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { on, once } from 'node:events';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { jest } from '@jest/globals';
import ipaddr from 'ipaddr.js';
import {
  agentOver,
  Egress,
  tlsFailureOf,
  TlsPools,
  tlsRefusalIn,
  tlsStarter,
} from '#libs/platform/egress';
import {
  EXPIRED,
  makeCa,
  NOT_YET_VALID,
  pemFile,
  selfSignedServer,
} from '../support/certificates.js';
import { serveOnLoopback } from '../support/loopback.js';

const ca = makeCa();
const stranger = makeCa({ name: 'Other CA' });
const issuing = ca.intermediate();
const [own, client, foreign] = [ca.server(), ca.client(), stranger.client()];
const DEMANDING = { ...own, ca: ca.cert, requestCert: true };
const cleanUps = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

async function serve(options, answer = (_request, response) => response.end()) {
  const seen = [];
  const server = createServer(options, (request, response) => {
    seen.push(request.socket.getPeerCertificate().subject?.CN ?? 'nobody');
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => server.close().closeAllConnections());
  return { server, seen, origin: `https://localhost:${server.address().port}` };
}

function newEgress() {
  const egress = new Egress({ egressAllow: [ipaddr.parseCIDR('127.0.0.1/32')] });
  cleanUps.push(() => egress.close());
  return egress;
}

const tlsFor = (origin, certificates) => ({ id: randomUUID(), origin, ...certificates });

async function get(egress, origin, tls, headers = {}) {
  const request = { url: new URL(origin), method: 'GET', headers, followRedirects: true, tls };
  const { statusCode, body } = await egress.request(request);
  await body.dump();
  return statusCode;
}

const attempt = (origin, certificates) =>
  get(newEgress(), origin, certificates && tlsFor(origin, certificates)).catch(
    (error) => tlsFailureOf(error) ?? error,
  );
const refusal = (message) => ({ message: expect.stringMatching(message), refused: true });

describe("the server's certificate", () => {
  const alone = selfSignedServer();
  it.each([
    ['a root', issuing.server(), ca.cert],
    ['an issuing CA without its root', issuing.server(), issuing.cert],
    ['one of several roots', own, stranger.cert + ca.cert],
    ['itself', alone, alone.cert],
  ])('is accepted from %s', async (_name, options, trusted) => {
    expect(await attempt((await serve(options)).origin, { ca: trusted })).toBe(200);
  });

  it.each([
    [/unknown CA; if that is a private one, give its CA certificate/, own, undefined],
    [/does not match the given CA certificate/, stranger.server(), ca.cert],
    [/does not match the given CA certificate/, makeCa().server(), ca.cert],
    [/does not match the given CA certificate/, own, issuing.cert],
    [/has expired/, ca.server(EXPIRED), ca.cert],
    [/not yet valid/, ca.server(NOT_YET_VALID), ca.cert],
    [/another host name: a\.example \(/, ca.server({ names: ['a.example', 'do this'] }), ca.cert],
  ])('is refused as %s', async (message, options, trusted) => {
    const { origin, seen } = await serve(options);
    expect(await attempt(origin, { ca: trusted })).toMatchObject(refusal(message));
    expect(seen).toEqual([]);
  });

  it('is missed at a port without TLS', async () => {
    const plain = await serveOnLoopback(() => undefined);
    cleanUps.push(plain.stop);
    const origin = plain.origin.replace('http', 'https');
    expect(await attempt(origin)).toMatchObject(refusal(/does not speak TLS/));
  });
});

describe.each(['TLSv1.2', 'TLSv1.3'])('a client certificate in %s', (maxVersion) => {
  // A slow handshake gives the verdict as much time, however busy the machine is.
  const SNICallback = (_name, done) => setTimeout(done, 150);
  const demanding = { ...DEMANDING, maxVersion, SNICallback };

  it('is presented with its chain', async () => {
    const { origin, seen } = await serve(demanding);
    expect(await attempt(origin, { ca: ca.cert, ...issuing.client() })).toBe(200);
    expect(seen).toEqual(['gatehouse']);
  });

  it.each([
    ['missing', {}, /demands a client certificate; give one with its private key/],
    [
      "another CA's",
      foreign,
      /rejected Gatehouse's client certificate; give a valid one from a CA/,
    ],
    [
      'expired',
      ca.client(EXPIRED),
      /client certificate, which expired on \d{4}-.*; give a renewed/,
    ],
    ['from an expired CA', ca.intermediate(EXPIRED).client(), /whose chain expired on \d{4}-/],
  ])('is named when %s, and no request is sent', async (_name, identity, message) => {
    const { origin, seen } = await serve(demanding);
    expect(await attempt(origin, { ca: ca.cert, ...identity })).toMatchObject(refusal(message));
    expect(seen).toEqual([]);
  });
});

it("names an expired client certificate behind nginx's page", () => {
  const page = '<html>\r\n<head><title>400 The SSL certificate error</title>';
  expect(tlsRefusalIn(400, page, ca.client(EXPIRED).cert)).toMatch(/which expired on \d{4}-/);
  expect(tlsRefusalIn(400, page, client.cert)).toMatch(/give a valid one/);
});

it('does not call a request refused that the server took before it closed', async () => {
  const { origin, seen } = await serve(DEMANDING, (request) => request.socket.destroy());
  expect(await attempt(origin, { ca: ca.cert, ...client })).toMatchObject({ refused: false });
  expect(seen).toEqual(['gatehouse']);
});

async function serveWithoutTickets(options) {
  const line = `s_server ${options} -accept 127.0.0.1:0 -www -num_tickets 0`;
  const files = ['-cert', pemFile(own.key + own.cert), '-CAfile', pemFile(ca.cert)];
  const server = spawn('openssl', [...line.split(' '), ...files], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  cleanUps.push(() => server.kill());
  for await (const [said] of on(createInterface(server.stdout), 'line', { close: ['close'] }))
    if (said.startsWith('ACCEPT ')) return said.replace('ACCEPT ', 'https://');
}

it('waits for no verdict from a server that asks for no certificate', async () => {
  const { hostname, port } = new URL(await serveWithoutTickets('-tls1_3'));
  const httpSocket = connect(Number(port), hostname);
  cleanUps.push(() => httpSocket.destroy());
  await once(httpSocket, 'connect');
  const start = promisify(tlsStarter({ ca: ca.cert, ...client }));
  // With no ticket and no timer, a wait would never end.
  jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask', 'setImmediate'] });
  cleanUps.push(() => jest.useRealTimers());
  const socket = await start({ protocol: 'https:', hostname, httpSocket });
  expect(socket.getProtocol()).toBe('TLSv1.3');
}, 20_000);

it('serves one that only offers to take a certificate, and sends no ticket', async () => {
  expect(await attempt(await serveWithoutTickets('-tls1_3 -verify 1'), { ca: ca.cert })).toBe(200);
});

it.each(['-tls1_2', '-tls1_3'])(
  'reads the alerts of OpenSSL %s, which sends no ticket',
  async (version) => {
    const origin = await serveWithoutTickets(`${version} -Verify 1 -verify_return_error`);
    const outcomeWith = (identity) => attempt(origin, { ca: ca.cert, ...identity });
    expect(await outcomeWith(client)).toBe(200);
    expect(await outcomeWith({})).toMatchObject(refusal(/demands a client certificate/));
    expect(await outcomeWith(foreign)).toMatchObject(refusal(/^it rejected .*UNKNOWN_CA/));
    expect(await outcomeWith(ca.client(EXPIRED))).toMatchObject(refusal(/^it rejected .*EXPIRED/));
  },
);

it("lends no server another's connection, TLS session or CA", async () => {
  const { origin, seen } = await serve({ ...DEMANDING, rejectUnauthorized: false });
  const egress = newEgress();
  const first = tlsFor(origin, { ca: ca.cert, ...ca.client({ name: 'first' }) });
  const second = tlsFor(origin, { ca: ca.cert, ...ca.client({ name: 'second' }) });
  const third = tlsFor(origin, { ca: ca.cert });
  // Once with a session to resume, and once with an idle connection.
  for (const headers of [{ connection: 'close' }, {}, {}]) {
    for (const tls of [first, second, third]) await get(egress, origin, tls, headers);
    await expect(get(egress, origin)).rejects.toThrow(/unable to verify|self.signed/);
    expect(seen.splice(0)).toEqual(['first', 'second', 'nobody']);
  }
});

it("takes neither CA nor certificate to a redirect's other origin", async () => {
  const other = await serve(DEMANDING);
  const { origin, seen } = await serve(DEMANDING, (request, response) => {
    const location = request.url === '/' ? '/moved' : other.origin;
    response.writeHead(307, { location }).end();
  });
  expect(await attempt(origin, { ca: ca.cert, ...client })).toMatchObject({ unknownCa: true });
  expect([seen, other.seen]).toEqual([['gatehouse', 'gatehouse'], []]);
});

it('closes the pool that is pushed out, lets its stream go on, and ends that at the close', async () => {
  const closed = {};
  const streams = [];
  const { origin } = await serve(own, ({ url, socket }, response) => {
    closed[url] = new Promise((resolve) => socket.once('close', resolve));
    if (url === '/idle') return response.end();
    streams.push(response);
    response.flushHeaders();
  });
  const open = async (_host, port) => connect(port, '127.0.0.1');
  const pools = new TlsPools((startTls) => agentOver(open, startTls), 1);
  const ask = (path) =>
    pools
      .agentFor(origin, tlsFor(origin, { ca: ca.cert }))
      .request({ origin, path, method: 'GET' });

  const { body } = await ask('/stream');
  await (await ask('/idle')).body.dump();
  const last = await ask('/last');
  await closed['/idle'];
  streams[0].write('still here');
  expect(String(await once(body, 'data'))).toBe('still here');

  for (const stream of [body, last.body]) stream.on('error', () => undefined);
  await pools.close();
  await Promise.all([closed['/stream'], closed['/last']]);
});
