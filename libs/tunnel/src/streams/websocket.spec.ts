import { once } from 'node:events';
import { WebSocket, WebSocketServer } from 'ws';
import { eventually } from '../../../../tools/harness/program.js';
import { FRAME, HEAD_BYTES } from './frames.js';
import { linkOver, SOCKET_OPTIONS } from './websocket.js';

let server;
const clients = [];
beforeAll(async () => {
  server = new WebSocketServer({ ...SOCKET_OPTIONS, host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
});
afterAll(() => {
  for (const socket of [...clients, ...server.clients]) socket.terminate();
  server.close();
});

async function connect(backlog = { bytes: 0 }) {
  const client = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  clients.push(client.on('error', () => undefined));
  const [[socket]] = await Promise.all([once(server, 'connection'), once(client, 'open')]);
  return { client, link: linkOver(socket, {}, backlog) };
}

test('a ping is answered', async () => {
  const { client } = await connect();
  client.ping('hello');
  expect(String(await once(client, 'pong'))).toBe('hello');
});

test.each(['ping', 'pong', 'send'])('a flood of empty messages closes it: %s', async (method) => {
  const { client, link } = await connect();
  for (let count = 0; count < 1200; count++) client[method](Buffer.alloc(0));
  expect(await once(link, 'close')).toEqual(['too many frames were of no use']);
});

test('sockets that are not read share one limit, which spares a socket that is', async () => {
  const backlog = { bytes: 0 };
  const [first, second, twin] = [
    await connect(backlog),
    await connect(backlog),
    await connect(backlog),
  ];
  const head = Buffer.alloc(HEAD_BYTES);
  /** Gives the MiB that it took. */
  const fill = ({ client, link }, most) => {
    client.pause();
    let count = 0;
    for (; count < 2 * most && !link.isClosed; count++) link.send(FRAME.release, 1, head);
    return count / 2;
  };
  expect(fill(first, 30)).toBe(30);
  expect(fill(second, 30)).toBeLessThan(5);
  expect([first.link.isClosed, second.link.isClosed]).toEqual([false, true]);
  backlog.bytes += 2 ** 30;
  twin.link.drain();
  await once(twin.client, 'message');
  backlog.bytes -= 2 ** 30;

  first.link.close('cut');
  await eventually(() => backlog.bytes === 0);
});
