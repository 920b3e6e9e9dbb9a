import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connections } from './connections.js';

const HASTY = { headersMs: 100, bodyMs: 100, bytesPerSecond: 1000, checkEveryMs: 20 };
const get = (path) => `GET ${path} HTTP/1.1\r\nHost: localhost\r\n\r\n`;
const post = (length) =>
  `POST /body HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${length}\r\n\r\n`;

const cleanUps = [];
afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));

/** It trusts every request, and answers at once but for `/wait` and `/body`. */
async function start(limit, timeouts?) {
  const server = createServer((request, response) => {
    connections.trust(request);
    if (request.url === '/body') request.resume().on('end', () => response.end());
    else if (request.url !== '/wait') response.end();
  });
  const connections = new Connections(server, limit, timeouts);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => server.close().closeAllConnections());
  const { port } = server.address();
  async function open(text = '', until = 'connection') {
    const socket = connect(port, '127.0.0.1').on('error', () => undefined);
    const ended = new Promise((resolve) => socket.on('close', resolve));
    socket.resume().write(text);
    const [, response] = await once(until === 'data' ? socket : server, until);
    return Object.assign(socket, { ended, response });
  }
  return { server, connections, open };
}

test('at the limit, the idle and the silent make room, and the busy never do', async () => {
  const { connections, open } = await start(3);
  const busy = await open(get('/wait'), 'request');
  const idle = await open(get('/'), 'data');
  const silent = await open();
  await open(get('/wait'), 'request');
  await idle.ended;
  await open(get('/wait'), 'request');
  await silent.ended;
  await (
    await open()
  ).ended;
  expect([busy.destroyed, connections.size]).toEqual([false, 3]);
});

test.each([
  ['no bytes', ''],
  ['half of its headers', 'GET / HTTP/1.1\r\n'],
  ['part of its body', `${post(100)}{`],
])(
  'a client that sends %s is disconnected',
  async (_name, text) => {
    const { open } = await start(3, HASTY);
    await (
      await open(text)
    ).ended;
  },
  5000,
);

test('a body earns time by its bytes, and an answer may take as long as it needs', async () => {
  const { open } = await start(3, { ...HASTY, headersMs: 10_000 });
  const waiting = await open(get('/wait'), 'request');
  const sending = await open(post(20_001) + 'x'.repeat(20_000), 'request');
  await (
    await open(post(1), 'request')
  ).ended;
  expect([waiting.destroyed, sending.destroyed]).toEqual([false, false]);
});

test('pipelined answers are told when their client leaves', async () => {
  const { server, open } = await start(3);
  const closed = [];
  server.on('request', (_request, response) => closed.push(once(response, 'close')));
  await (
    await open(get('/wait').repeat(17))
  ).ended;
  expect(await Promise.all(closed)).toHaveLength(17);
}, 5000);

test('when it stops, a quiet connection is closed, and one with half a request is served', async () => {
  const { connections, open } = await start(3);
  const [quiet, speaking] = [await open(get('/'), 'data'), await open(get('/'), 'data')];
  speaking.write('GET / HTTP/1.1\r\n');
  connections.stopKeepingAlive();
  connections.stopAccepting();
  for (let round = 0; round < 250 && !quiet.destroyed; round++) {
    await sleep(20);
    connections.closeQuiet();
  }
  expect([quiet.destroyed, speaking.destroyed]).toEqual([true, false]);
  speaking.write('Host: localhost\r\n\r\n');
  expect(String(await once(speaking, 'data'))).toMatch(/200 OK.*connection: close/is);
});
