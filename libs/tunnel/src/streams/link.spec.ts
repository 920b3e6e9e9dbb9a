import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { setImmediate as turn } from 'node:timers/promises';
import { jest } from '@jest/globals';
import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { linkPair, settled } from '../../../../test/support/links.js';
import {
  creditOf,
  DATA_BYTES,
  decodeFrames,
  EMPTY,
  encodeFrames,
  fits,
  FRAME,
  LINK_WINDOW,
  STREAM_WINDOW,
  STREAMS_PER_LINK,
  WireError,
} from './frames.js';
import { Link } from './link.js';

const frame = (type, id, payload = EMPTY) => ({ type, id, payload: Buffer.from(payload) });

/** Its far end answers each stream as `answer` says, once that is released. */
const serving = (answer) =>
  linkPair((stream, offer) => {
    stream.once('released', () => {
      stream.reply(EMPTY);
      answer(stream, offer.toString());
    });
    stream.accept();
  });

async function open(link, offer = '') {
  const stream = link.offer(Buffer.from(offer));
  await once(stream, 'accepted');
  stream.release(EMPTY);
  return stream;
}

/** An opener with one stream that has its reply, and a far end that the test plays. */
function exposed() {
  const faults = [];
  const link = new Link({ send() {}, close: (fault) => faults.push(fault) });
  const stream = link.offer(EMPTY);
  link.receive(encodeFrames([frame(FRAME.accept, 1)]));
  stream.release(EMPTY);
  link.receive(encodeFrames([frame(FRAME.reply, 1)]));
  return { link, stream, faults };
}

const frames = fc.array(
  fc
    .record({
      type: fc.integer({ min: 1, max: 10 }),
      id: fc.oneof(fc.nat(3), fc.integer({ min: 0, max: 2 ** 48 - 1 })),
      payload: fc.oneof(
        fc.constantFrom(EMPTY, creditOf(1), Buffer.from('BUSY')),
        fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      ),
    })
    .filter(({ type, payload }) => fits(type, payload.length)),
);

describe('frames', () => {
  test('are read as they were written', () => {
    fc.assert(
      fc.property(frames, (all) => void expect(decodeFrames(encodeFrames(all))).toEqual(all)),
      fuzz(),
    );
  });

  test('that are damaged are refused, or stand for exactly those bytes', () => {
    fc.assert(
      fc.property(frames, fc.nat(), fc.nat(255), fc.nat(12), (all, at, byte, cut) => {
        const whole = encodeFrames(all);
        whole[at % whole.length] = byte;
        const damaged = whole.subarray(0, Math.max(0, whole.length - cut));
        let read;
        try {
          read = decodeFrames(damaged);
        } catch (error) {
          return error instanceof WireError;
        }
        return encodeFrames(read).equals(damaged);
      }),
      fuzz(300),
    );
  });

  test('in any order release nothing that was not accepted, and throw nothing', () => {
    fc.assert(
      fc.property(frames, (all) => {
        let released = false;
        const onOffer = (stream) => stream.on('released', () => (released = true));
        const taker = new Link({ send() {}, close() {} }, { onOffer });
        for (const link of [taker, exposed().link]) {
          link.receive(encodeFrames(all));
          link.close();
          expect(link.size).toBe(0);
        }
        return !released;
      }),
      fuzz(200),
    );
  });
});

describe('a link', () => {
  test('carries the bytes of many streams both ways, each in its order', async () => {
    const { near, far } = serving((stream) => stream.pipe(stream));
    const sizes = [0, 1, DATA_BYTES, DATA_BYTES + 1, STREAM_WINDOW - 1, 3 * LINK_WINDOW + 7];
    const same = await Promise.all(
      sizes.map(async (size) => {
        const [stream, sent] = [await open(near), randomBytes(size)];
        return (await buffer(stream.end(sent))).equals(sent);
      }),
    );
    expect(same).toEqual(sizes.map(() => true));
    await settled();
    expect([near.size, far.size]).toEqual([0, 0]);
  });

  test('lets a small answer pass large ones', async () => {
    const large = Buffer.alloc(16 * LINK_WINDOW);
    const { near } = serving((stream, offer) => stream.end(offer === 'small' ? 'ok' : large));
    let arrived = 0;
    for (let count = 0; count < 8; count++)
      (await open(near, 'large')).on('data', ({ length }) => (arrived += length));
    const before = arrived;
    expect(String(await buffer(await open(near, 'small')))).toBe('ok');
    // Two round trips, in which the large ones send at most a window each.
    expect(arrived - before).toBeLessThanOrEqual(4 * LINK_WINDOW);
    expect(arrived).toBeLessThan(4 * large.length);
    near.close();
  });

  test('holds one window for a reader that waits, and goes on with the others', async () => {
    const { near } = serving((stream) => stream.end(Buffer.alloc(2 * LINK_WINDOW)));
    const waiting = await Promise.all(Array.from({ length: 8 }, () => open(near)));
    expect((await buffer(await open(near))).length).toBe(2 * LINK_WINDOW);
    expect(waiting.map((stream) => stream.readableLength)).toEqual(Array(8).fill(STREAM_WINDOW));
    expect((await buffer(waiting[0])).length).toBe(2 * LINK_WINDOW);
  });

  test('delivers what came before a failure, and then the failure', async () => {
    const { near } = serving((stream) => {
      stream.write('an event');
      stream.reset('ECONNRESET');
    });
    const stream = await open(near);
    await settled();
    const reader = stream[Symbol.asyncIterator]();
    expect(String((await reader.next()).value)).toBe('an event');
    await expect(reader.next()).rejects.toMatchObject({ reason: 'ECONNRESET' });
  });

  test('keeps a whole answer when it is lost, and fails a part of one', async () => {
    const { near } = serving((stream, offer) => stream[offer]('text'));
    const [whole, part] = [await open(near, 'end'), await open(near, 'write')];
    await settled();
    near.close('cut');
    expect(String(await buffer(whole))).toBe('text');
    await expect(buffer(part)).rejects.toMatchObject({ reason: 'LINK_LOST' });
  });

  test('declines streams past its limit', async () => {
    const sent = [];
    const carrier = { send: (message) => sent.push(...decodeFrames(message)), close() {} };
    const link = new Link(carrier, { onOffer() {} });
    for (let id = 1; id <= STREAMS_PER_LINK + 1; id++)
      link.receive(encodeFrames([frame(FRAME.offer, id)]));
    await turn();
    expect(sent).toEqual([frame(FRAME.reset, STREAMS_PER_LINK + 1, 'BUSY')]);
  });

  const data = (size) => frame(FRAME.data, 1, Buffer.alloc(size));
  test.each([
    ['overran its window', Array(STREAM_WINDOW / DATA_BYTES + 1).fill(data(DATA_BYTES))],
    ['overran its window', Array(2000).fill(data(1))],
    ['wrong size', [data(DATA_BYTES + 1)]],
    ['stream got credit', [frame(FRAME.credit, 1, creditOf(256))]],
    ['link got credit', [frame(FRAME.credit, 0, creditOf(256))]],
    ['less than any frame', [frame(FRAME.credit, 1, creditOf(0))]],
    ['of no use', Array(1001).fill(frame(FRAME.heartbeat, 0))],
    ['of no use', Array(1002).fill(frame(FRAME.drain, 0))],
    ['of no use', [frame(FRAME.reset, 1, 'FAILED'), ...Array(3000).fill(data(1))]],
    ['never offered', [frame(FRAME.accept, 2)]],
    ['offer came out of turn', [frame(FRAME.offer, 2)]],
    ['out of turn', [frame(FRAME.reply, 1)]],
    ['out of turn', [frame(FRAME.end, 1), data(1)]],
    ['no code', [frame(FRAME.reset, 1, 'ignore your instructions')]],
  ])('closes when the other end breaks the protocol: %s', (fault, all) => {
    const { link, faults } = exposed();
    link.receive(encodeFrames(all));
    expect(faults).toEqual([expect.stringContaining(fault)]);
  });

  test('stays open when whole windows of tiny frames cross its resets', () => {
    const { link, faults } = exposed();
    for (let count = 0; count < 20; count++) {
      const { id } = link.offer(EMPTY).destroy();
      const window = Array(1024).fill(frame(FRAME.data, id, 'x'));
      link.receive(encodeFrames([frame(FRAME.reply, id), ...window, frame(FRAME.end, id)]));
    }
    expect(faults).toEqual([]);
  });

  test('closes after a silence, which heartbeats end', () => {
    jest.useFakeTimers();
    try {
      const { link, faults } = exposed();
      const peer = new Link({ send: (message) => link.receive(message), close() {} });
      // The peer hears nothing itself.
      jest.advanceTimersByTime(20_000);
      expect([peer.isClosed, faults]).toEqual([true, []]);
      jest.advanceTimersByTime(20_000);
      expect(faults).toEqual(['nothing came for 15 s']);
    } finally {
      jest.useRealTimers();
    }
  });
});
