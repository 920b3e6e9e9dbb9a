import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { jest } from '@jest/globals';
import { linkPair, settled } from '../../../../test/support/links.js';
import { Tunnels } from './tunnels.js';

const OFFICE = { tenantId: 'acme', name: 'office' };
const KEY = { current: randomBytes(32) };

/** Processes on a bus whose messages the test sees, and may change through `deliver`. */
function installation() {
  const subscribers = [];
  const world = {
    messages: [],
    isDown: false,
    deliver: (message) => [message],
    inject(topic, message) {
      const listening = subscribers.filter((subscriber) => subscriber.topic === topic);
      for (const { onMessage } of listening) setImmediate(onMessage, message);
      return listening.length > 0;
    },
    process: (masterKey = KEY) => new Tunnels(async () => bus, masterKey),
  };
  const bus = {
    subscribe: async (topic, onMessage) => void subscribers.push({ topic, onMessage }),
    async publish(topic, message) {
      world.messages.push([topic, message]);
      return !world.isDown && world.deliver(message).every((one) => world.inject(topic, one));
    },
    close: async () => {},
  };
  return world;
}

/** It echoes each stream, and keeps the heads of those that were released to it. */
function connect(proxy, { declines = undefined, isValid = async () => true } = {}) {
  const ran = [];
  const pair = linkPair((stream) => {
    if (declines) return stream.reset(declines);
    stream.once('released', (head) => {
      ran.push(String(head));
      stream.reply(head);
      stream.pipe(stream);
    });
    stream.accept(Buffer.from('accepted'));
  });
  proxy.hold(OFFICE, { link: pair.near, isValid });
  return Object.assign(pair, { ran });
}

async function open(from, head = 'head', connector = OFFICE) {
  const stream = await from.offer(connector, Buffer.from('offer'));
  stream.release(Buffer.from(head));
  return stream;
}

const call = async (...given) => text((await open(...given)).end('body'));

async function afterWaiting(work) {
  let outcome;
  work.then(
    (value) => (outcome = value),
    (error) => (outcome = error.reason),
  );
  for (let ticks = 0; ticks < 40 && !outcome; ticks++) {
    await settled();
    if (!outcome) jest.advanceTimersByTime(250);
  }
  return outcome;
}

beforeEach(() => jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick'] }));
afterEach(() => jest.useRealTimers());

test('connectors of one name take turns, wherever their sockets are', async () => {
  const world = installation();
  const [a, b] = [world.process(), world.process()];
  const twins = [connect(a), connect(b)];
  await call(a, 'first');
  await settled();
  for (let count = 0; count < 10; count++) expect(await call(a)).toBe('body');
  expect(twins.map(({ ran }) => ran.length)).toEqual([1 + 5, 5]);
});

test.each(['its own', 'another'])(
  'a frozen connector at %s proxy holds no call, and runs none',
  async (where) => {
    const world = installation();
    const [a, b] = [world.process(), world.process()];
    const holder = where === 'another' ? b : a;
    const [frozen, twin] = [connect(holder), connect(holder)];
    frozen.frozen = true;
    expect(await afterWaiting(call(a))).toBe('body');
    // With no timer running, these could not have waited for it.
    for (let count = 0; count < 4; count++) await call(a);
    expect([frozen.ran.length, twin.ran.length]).toEqual([0, 5]);

    twin.near.close();
    expect(await afterWaiting(call(a))).toBe('silent');
  },
);

test('an offer that is declined goes to the twin, and otherwise says why', async () => {
  const proxy = installation().process();
  connect(proxy, { declines: 'NOT_ALLOWED' });
  await expect(call(proxy)).rejects.toMatchObject({ reason: 'notAllowed' });
  connect(proxy);
  expect([await call(proxy), await call(proxy)]).toEqual(['body', 'body']);
});

test('a call waits briefly for a connector, and never takes one of another tenant', async () => {
  const world = installation();
  const [api, proxy] = [world.process(), world.process()];
  const waiting = call(api);
  await settled();
  const { ran } = connect(proxy);
  expect(await waiting).toBe('body');
  for (const from of [api, proxy])
    expect(await afterWaiting(call(from, 'x', { ...OFFICE, tenantId: 'other' }))).toBe('absent');
  expect(ran).toEqual(['head']);
});

test('a connector that cannot be looked for is not said to be absent', async () => {
  const world = installation();
  const [api, proxy] = [world.process(), world.process()];
  connect(proxy);
  world.isDown = true;
  expect(await afterWaiting(call(api))).toBe('busDown');
  world.isDown = false;
  expect(await afterWaiting(call(api))).toBe('body');
  expect(String((await open(api)).acceptance)).toBe('accepted');
});

test('a socket whose token no longer counts is released nothing', async () => {
  const world = installation();
  const [a, b] = [world.process(), world.process()];
  const asked = [];
  const { ran } = connect(b, { isValid: async (asOf) => !asked.push(asOf) });
  expect([await afterWaiting(call(a)), await afterWaiting(call(b))]).toEqual(['absent', 'absent']);
  expect([ran, asked]).toEqual([[], ['now', 'decided']]);
});

test('the bus sees nothing of a request, and a replay of it all runs nothing', async () => {
  const world = installation();
  const [a, b] = [world.process(), world.process()];
  const { ran } = connect(b);
  await call(a, 'Bearer secret');
  const seen = [...world.messages];
  expect(seen.filter(([, message]) => message.includes('secret'))).toEqual([]);
  for (let round = 0; round < 2; round++)
    for (const [topic, message] of seen) {
      world.inject(topic, message);
      await settled();
    }
  expect(ran).toEqual(['Bearer secret']);
});

test.each([
  ['lost', () => []],
  ['repeated', (message) => [message, message]],
  ['changed', (message) => [Buffer.from(message).fill(0, 100, 120)]],
])('a relayed message that is %s ends the stream, and the next call works', async (_, damage) => {
  const world = installation();
  const [a, b] = [world.process(), world.process()];
  const { ran } = connect(b);
  const stream = await open(a, 'damaged');
  let large = 0;
  world.deliver = (message) =>
    message.length > 30_000 && ++large === 3 ? damage(message) : [message];
  await expect(buffer(stream.end(randomBytes(2 ** 20)))).rejects.toMatchObject({
    reason: 'LINK_LOST',
  });
  expect(await afterWaiting(call(a, 'next'))).toBe('body');
  expect(ran).toEqual(['damaged', 'next']);
});

test('processes reach each other throughout a rotation of the master key', async () => {
  const [old, fresh] = [randomBytes(32), randomBytes(32)];
  const both = { current: fresh, previous: old };
  const reaches = (from, to) => {
    const world = installation();
    connect(world.process(to));
    return afterWaiting(call(world.process(from)));
  };
  for (const one of [{ current: old }, { current: fresh }])
    expect([await reaches(one, both), await reaches(both, one)]).toEqual(['body', 'body']);
  expect(await reaches({ current: old }, { current: fresh })).toBe('absent');
});

test('a proxy that drains keeps its streams, and gets new ones only if no other can', async () => {
  const world = installation();
  const [a, b] = [world.process(), world.process()];
  const leaving = connect(b);
  const running = await open(a, 'running');
  b.drain();
  await once(running, 'draining');
  await call(a, 'last resort');
  const staying = connect(a);
  for (let count = 0; count < 3; count++) await call(a);
  expect([leaving.ran, staying.ran.length]).toEqual([['running', 'last resort'], 3]);
  expect(b.isRelaying).toBe(true);
  expect(await text(running.end('done'))).toBe('done');
  expect(b.isRelaying).toBe(false);
});

describe('a process that does not read', () => {
  const LARGE = randomBytes(200_000);

  /** Each connector answers one call, while the bus keeps all messages back. */
  async function stalledWith(connectors) {
    const world = installation();
    const [caller, proxy] = [world.process(), world.process()];
    const [streams, answering, sockets, finished] = [[], [], [], []];
    for (const connector of connectors) {
      const { near } = linkPair((stream) => answering.push(stream) && stream.accept());
      proxy.hold(connector, { link: near, isValid: async () => true });
      sockets.push(near);
      streams.push((await open(caller, 'head', connector)).end());
    }
    await settled();
    const from = world.messages.length;
    world.deliver = () => [];
    for (const stream of answering) {
      stream.reply(Buffer.from('head'));
      stream.resume().end(LARGE);
      await settled();
    }
    const waiting = () => world.messages.slice(from);
    function resume(isLost = () => false) {
      world.deliver = (message) => [message];
      for (const [topic, message] of waiting()) if (!isLost(message)) world.inject(topic, message);
      return Promise.all(
        streams.map(async (stream, index) => {
          const isWhole = (await buffer(stream)).equals(LARGE);
          finished.push(connectors[index].tenantId);
          return isWhole;
        }),
      );
    }
    return { proxy, sockets, waiting, resume, finished };
  }
  const many = (count) =>
    Array.from({ length: count }, (_, n) => ({ tenantId: 'loud', name: `c${n}` }));
  const bytesOf = (messages) => messages.reduce((sum, [, { length }]) => sum + length, 0);

  test('is still sent a lone answer at once', async () => {
    const { waiting, proxy } = await stalledWith([OFFICE]);
    expect(bytesOf(waiting())).toBeGreaterThan(LARGE.length);
    expect(proxy.isRelaying).toBe(false);
  });

  test('is sent one window, and then tenants take turns', async () => {
    const { waiting, resume, finished } = await stalledWith([...many(30), OFFICE]);
    expect(bytesOf(waiting())).toBeLessThanOrEqual(2 ** 20);
    expect(await resume()).not.toContain(false);
    expect(finished.indexOf('acme')).toBeLessThan(8);
  });

  test('gets the answers of sockets that have closed since, and their proxy waits for that', async () => {
    const { proxy, sockets, resume } = await stalledWith(many(8));
    for (const socket of sockets) socket.close();
    await settled();
    expect(proxy.isRelaying).toBe(true);
    expect(await resume()).not.toContain(false);
    expect(proxy.isRelaying).toBe(false);
  });

  test('gets the rest although the marks were lost', async () => {
    const { resume } = await stalledWith(many(8));
    const answers = resume((message) => message.toString('latin1', 0, 1) === 'm');
    expect(await afterWaiting(answers)).toEqual(Array(8).fill(true));
  });
});
