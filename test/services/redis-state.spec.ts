import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { createLogger } from '#libs/platform/log';
import { openState, StateUnavailable } from '#libs/platform/state';
import { eventually, freePort } from '../../tools/harness/program.js';
import { RedisServer } from '../../tools/harness/redis.js';

const log = createLogger('test', 'silent');
const windowOf = (limit, windowMs = 60_000) => ({ key: randomUUID(), rate: { limit, windowMs } });
let redis, one, other;

beforeAll(async () => {
  redis = await RedisServer.create();
  [one, other] = await Promise.all([openState(redis.url, log), openState(redis.url, log)]);
});

afterAll(async () => {
  for (const state of [one, other]) state?.close();
  await redis?.stop();
});

it('lets exactly the limit through, however many ask at once', async () => {
  const window = windowOf(25);
  const answers = await Promise.all(
    Array.from({ length: 100 }, (_, index) => (index % 2 ? one : other).spend([window])),
  );
  expect(answers.filter((exceeded) => !exceeded)).toHaveLength(25);
});

it('slides: each use is freed one window after it was made', async () => {
  const window = windowOf(2, 3000);
  await one.spend([window]);
  await sleep(1500);
  await one.spend([window]);
  const { retryAfterMs } = await one.spend([window]);
  expect(retryAfterMs).toBeLessThan(1600);

  await sleep(retryAfterMs + 10);
  expect(await one.spend([window])).toBeUndefined();
  expect(await one.spend([window])).toMatchObject({ window });
});

it('spends in every window or in none', async () => {
  const [wide, narrow] = [windowOf(2), windowOf(1)];
  expect(await one.spend([wide, narrow])).toBeUndefined();
  for (let count = 0; count < 3; count++)
    expect((await one.spend([wide, narrow])).window).toBe(narrow);
  expect(await one.spend([wide])).toBeUndefined();
  expect((await one.spend([wide])).window).toBe(wide);
});

it('shares values until they are deleted or expire', async () => {
  await one.set('kept', 'value', 60_000);
  expect(await other.renew('kept', 60_000)).toBe('value');
  await other.delete('kept');
  expect(await one.renew('kept', 60_000)).toBeUndefined();

  await one.set('brief', 'value', 60_000);
  await other.renew('brief', 1);
  await sleep(20);
  expect(await one.renew('brief', 60_000)).toBeUndefined();
});

it('fails while Redis is down, and replays nothing when it is back', async () => {
  const window = windowOf(1);
  await redis.stop();
  await expect(one.spend([window])).rejects.toThrow(StateUnavailable);
  await expect(openState(redis.url, log)).rejects.toThrow(/REDIS_URL/);

  await redis.start();
  await eventually(() => one.isReachable());
  expect(await one.spend([window])).toBeUndefined();
});

it('decides spendings that share a round trip in their order, each by its own limit', async () => {
  const [shared, own] = [windowOf(3), windowOf(1)];
  const raised = { ...shared, rate: { ...shared.rate, limit: 4 } };
  const spendings = [
    [shared, own],
    [shared, own],
    [shared],
    [shared],
    [shared],
    [raised],
    [raised],
  ];
  const answers = await Promise.all(spendings.map((windows) => one.spend(windows)));
  const full = answers.map((exceeded) => exceeded?.window);
  expect(full).toEqual([undefined, own, undefined, undefined, shared, undefined, raised]);
  expect(answers[4].retryAfterMs).toBeGreaterThan(59_000);
});

it('connects anew, with its subscriber, once its server has become a replica', async () => {
  const admin = new Redis(redis.url);
  const subscriber = async () => /^id=(\d+) .* sub=[1-9]/m.exec(await admin.client('LIST'))?.[1];
  try {
    await one.joinPeers();
    const before = await eventually(subscriber);
    await admin.replicaof('127.0.0.1', await freePort());
    await expect(one.spend([windowOf(1)])).rejects.toThrow(/READONLY/);
    await admin.replicaof('NO', 'ONE');
    await eventually(async () => Number(await subscriber()) > Number(before));
    await eventually(() => one.isReachable());
    expect(await one.spend([windowOf(1)])).toBeUndefined();
  } finally {
    admin.disconnect();
  }
});
