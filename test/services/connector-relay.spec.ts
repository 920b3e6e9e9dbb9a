import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { createLogger } from '#libs/platform/log';
import { openBus } from '#libs/platform/state';
import { Tunnels } from '#libs/tunnel/routing';
import { eventually } from '../../tools/harness/program.js';
import { RedisServer } from '../../tools/harness/redis.js';
import { linkPair } from '../support/links.js';

const KEY = { current: randomBytes(32) };
const LARGE = randomBytes(256 * 2 ** 10);
/** Redis drops a subscriber that stays above this for a minute, or that reaches four times as much. */
const SOFT_LIMIT = 8 * 2 ** 20;
let redis, admin;
const started = [];

beforeAll(async () => {
  redis = await RedisServer.create();
  admin = new Redis(redis.url);
});

afterAll(async () => {
  await Promise.all(started.map((tunnels) => tunnels.close()));
  admin?.disconnect();
  await redis?.stop();
});

async function startProcess() {
  const bus = await openBus(redis.url, createLogger('test', 'silent'));
  const tunnels = new Tunnels(async () => bus, KEY);
  started.push(tunnels);
  return { tunnels, subscription: bus.subscriber.stream };
}

/** The largest output buffer, once it has stopped growing. */
async function waitingInRedis() {
  let last;
  return eventually(async () => {
    await sleep(200);
    const clients = await admin.client('LIST');
    const bytes = Math.max(...[...clients.matchAll(/omem=(\d+)/g)].map(([, n]) => Number(n)));
    const isSteady = bytes === last;
    last = bytes;
    return isSteady && { bytes };
  });
}

test("one tenant's large answers to a stalled process fail nobody's call", async () => {
  const caller = await startProcess();
  const proxies = await Promise.all(Array.from({ length: 12 }, startProcess));
  const held = [];
  async function callsTo(connector, { tunnels }, count) {
    const { near } = linkPair((stream) =>
      stream.once('released', () => held.push(stream)).accept(),
    );
    tunnels.hold(connector, { link: near, isValid: async () => true });
    const answers = [];
    while (answers.length < count) {
      const stream = await caller.tunnels.offer(connector, Buffer.from('offer'));
      stream.release(Buffer.from('head'));
      answers.push(buffer(stream.end()).then((body) => body.equals(LARGE), String));
    }
    return answers;
  }
  const calls = await Promise.all([
    ...Array.from({ length: 48 }, (_, n) =>
      callsTo({ tenantId: 'loud', name: `c${n}` }, proxies[n % proxies.length], 4),
    ),
    callsTo({ tenantId: 'quiet', name: 'office' }, proxies[0], 1),
  ]).then((lists) => lists.flat());
  await eventually(() => held.length === calls.length);

  caller.subscription.pause();
  await Promise.all(
    held.map((stream) => {
      stream.reply(Buffer.from('head'));
      return new Promise((sent) => stream.resume().end(LARGE, sent));
    }),
  );
  const { bytes } = await waitingInRedis();
  caller.subscription.resume();

  expect(new Set(await Promise.all(calls))).toEqual(new Set([true]));
  expect(bytes).toBeLessThan(SOFT_LIMIT);
});
