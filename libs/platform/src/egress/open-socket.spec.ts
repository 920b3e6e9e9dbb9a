import { once } from 'node:events';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { readSettings } from '#libs/platform/config';
import { Egress, EgressRefused, openGuarded, ProxyFailure } from './index.js';

const cleanUps = [];
afterEach(() => {
  jest.useRealTimers();
  return Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
});

/** A proxy that connects nowhere, and answers each request with the next of `answers`. */
async function scripted(...answers) {
  const heard = [];
  const server = createServer((socket) => {
    cleanUps.push(() => socket.destroy());
    socket.on('error', () => undefined);
    socket.once('data', (head) => {
      const answer = answers[heard.push(String(head)) - 1];
      if (typeof answer === 'function') answer(socket);
      else if (answer !== undefined) socket.end(answer);
      server.emit('heard');
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => server.close());
  const url = `http://me:hunter2@127.0.0.1:${server.address().port}`;
  const settings = readSettings({ HTTPS_PROXY: url, HTTP_PROXY: url });
  return { server, heard, settings };
}

const status = (code, ...fields) => [`HTTP/1.1 ${code} Words`, ...fields, '', ''].join('\r\n');
const find = async () => ['127.0.0.2', '127.0.0.3'].map((address) => ({ address, family: 4 }));
const open = (settings, protocol = 'https') =>
  openGuarded({ host: 'a.example', port: 443, protocol }, settings, find);

it.each([
  [status(407), 'refused its credentials (HTTP 407)'],
  [status(403), 'refused to connect to a.example:443 (HTTP 403)'],
  [status(502), 'could not reach a.example:443 (HTTP 502)'],
  ['', 'did not answer as an HTTP proxy (ECONNRESET)'],
  ['SSH-2.0\r\n', 'did not answer as an HTTP proxy (HPE_INVALID_CONSTANT)'],
])('names the answer %j', async (answer, cause) => {
  const error = await open((await scripted(answer)).settings).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ProxyFailure);
  expect(error.message).toBe(`the outbound proxy in HTTPS_PROXY ${cause}`);
});

it('names silence', async () => {
  const { server, settings } = await scripted();
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'clearImmediate'] });
  const opening = open(settings);
  await once(server, 'heard');
  jest.advanceTimersByTime(4500);
  await expect(opening).rejects.toThrow('HTTPS_PROXY did not answer within 4.5 s');
});

it('tells the proxy nothing of a host that the guard refuses', async () => {
  const { heard, settings } = await scripted(status(200));
  await expect(open({ ...settings, egressAllow: [] })).rejects.toThrow(EgressRefused);
  expect(heard).toEqual([]);
});

it('tries the next checked address, and keeps what the host says first', async () => {
  const { heard, settings } = await scripted(status(503), `${status(200)}220 hello`);
  expect(await text(await open(settings, 'tcp'))).toBe('220 hello');
  expect(heard.map((head) => head.split(' ')[1])).toEqual(['127.0.0.2:443', '127.0.0.3:443']);
});

it('never falls back from a checked address to the name, nor shows the address', async () => {
  const { heard, settings } = await scripted(status(403), status(200));
  await expect(open(settings, 'http')).rejects.toThrow(/a\.example:443 \(HTTP 403\).*NO_PROXY/);
  expect(heard).toHaveLength(1);
});

it.each([
  [status(407, 'Proxy-Authenticate: Basic'), true],
  [status(407), false],
  [status(403, 'X-Squid-Error: ERR_ACCESS_DENIED 0'), false],
  [status(503, 'X-Squid-Error: ERR_CONNECT_FAIL 111'), true],
  [status(502, 'X-Squid-Error: ERR_ZERO_SIZE_OBJECT 0'), false],
])('knows whether a forwarded request was sent before %j', async (answer, isUnsent) => {
  const { heard, settings } = await scripted(status(403), answer);
  const egress = new Egress(settings);
  cleanUps.push(() => egress.close());
  const error = await egress
    .request({ url: new URL('http://127.0.0.2/a?b'), method: 'POST', headers: {}, body: '{}' })
    .catch((thrown) => thrown);
  expect(error.message).toMatch(/^the outbound proxy in HTTP_PROXY/);
  expect(error instanceof ProxyFailure).toBe(isUnsent);
  expect(heard[1]).toMatch(/^POST http:\/\/127\.0\.0\.2:80\/a\?b HTTP\/1\.1\r\n/);
});

function sender(settings) {
  const egress = new Egress(settings);
  cleanUps.push(() => egress.close());
  return async () => {
    const url = new URL('http://127.0.0.2/');
    return text((await egress.request({ url, method: 'POST', headers: {}, body: '{}' })).body);
  };
}

it('passes on no error page whose head comes in pieces', async () => {
  const page = `${status(503, 'X-Squid-Error: ERR_DNS_FAIL 0')}hunter2`;
  const inPieces = (socket) =>
    socket.write(page.slice(0, 25), () => setTimeout(() => socket.end(page.slice(25)), 20));
  const { settings } = await scripted(status(403), inPieces);
  await expect(sender(settings)()).rejects.toThrow(ProxyFailure);
});

it('forwards each request on its own connection, though the proxy is slow to close', async () => {
  const lingering = (socket) => socket.write(`${status(103)}${status(200, 'Content-Length: 1')}a`);
  const { heard, settings } = await scripted(status(403), lingering, lingering);
  const send = sender(settings);
  expect(await send()).toBe('a');
  // undici takes a connection back a moment after the answer.
  await sleep(20);
  expect(await send()).toBe('a');
  expect(heard).toHaveLength(3);
});
