import { jest } from '@jest/globals';
import { RawObject } from '#libs/base/json';
import { ServerFailure } from '../failure.js';
import { resultText } from '../protocol/message.js';
import { Peer } from './peer.js';
import { readFromServer } from './read-from-server.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const MISHAPS = {
  'its process exits': ({ lost }) => lost(new ServerFailure('outcome_unknown', 'it exited')),
  'its time is up': () => jest.advanceTimersByTimeAsync(10_000),
  'a broken answer came before it': async ({ receive }) => {
    await receive('{"jsonrpc":"2.0","id":2,"result":{"a');
    await jest.advanceTimersByTimeAsync(3000);
  },
};

describe.each(Object.entries(MISHAPS))('a message is still being parsed when %s', (_, mishap) => {
  async function outcomeOf(message) {
    let events, finish;
    const parsed = new Promise((resolve) => (finish = resolve));
    const peer = new Peer({
      era: 'session',
      open: (given) => {
        events = given;
        return { sharesChannel: true, send: async () => {}, close: async () => {} };
      },
      read: (text) =>
        text === message ? parsed.then(() => readFromServer(text, [])) : readFromServer(text, []),
      onLost() {},
    });
    const ask = () => peer.request('tools/call', RawObject.EMPTY, { timeoutMs: 10_000 });
    // The first request is taken for the handshake.
    await Promise.all([ask(), events.receive(resultText('1', '{}'))]);

    const outcome = ask().catch((error) => error);
    void events.receive(message);
    await mishap(events);
    finish();
    await jest.advanceTimersByTimeAsync(1000);
    return outcome;
  }

  it('counts if it is the answer', async () => {
    expect(await outcomeOf(resultText('2', '{"a":1}'))).toMatchObject({ result: { a: 1 } });
  });

  it('only delays the failure if it is not', async () => {
    expect(await outcomeOf(resultText('99', '{}'))).toBeInstanceOf(ServerFailure);
  });
});

describe('behind large messages on a shared channel', () => {
  const LARGE = '{"jsonrpc":"2.0","method":"notifications/large"}';
  const SLOW_TO_SCREEN = '{"jsonrpc":"2.0","method":"notifications/slow"}';
  const PROGRESS =
    '{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":2}}';

  /** Each is read once the one before it has been. The timeout is shorter than one large read. */
  async function outcomeAfter(messages) {
    let events;
    const peer = new Peer({
      era: 'session',
      open: (given) => {
        events = given;
        return { sharesChannel: true, send: async () => {}, close: async () => {} };
      },
      read: (text) =>
        text === LARGE
          ? new Promise((resolve) => setTimeout(resolve, 1000, []))
          : text === SLOW_TO_SCREEN
            ? Promise.resolve(readFromServer(text, []))
            : readFromServer(text, []),
      unrelated: () => new Promise((resolve) => setTimeout(resolve, 1000)),
      onLost() {},
    });
    const params = RawObject.of('{"_meta":{"progressToken":"p"}}');
    const ask = () => peer.request('tools/call', params, { timeoutMs: 500 });
    await Promise.all([ask(), events.receive(resultText('1', '{}'))]);

    const outcome = ask().catch((error) => error);
    void (async () => {
      for (const message of [...messages, resultText('2', '{"a":1}')]) {
        if (typeof message === 'string') await events.receive(message);
        else await new Promise((resolve) => setTimeout(resolve, message));
      }
    })();
    await jest.advanceTimersByTimeAsync(60_000);
    return outcome;
  }

  it.each([
    ['an answer', [LARGE, LARGE, LARGE]],
    ['an answer that waits for their inspection', [SLOW_TO_SCREEN]],
    ['progress', [LARGE, PROGRESS, 400]],
  ])('%s still counts', async (_, messages) => {
    expect(await outcomeAfter(messages)).toMatchObject({ result: { a: 1 } });
  });

  it('the timeout is not put off for ever', async () => {
    expect(await outcomeAfter(Array(40).fill(LARGE))).toBeInstanceOf(ServerFailure);
  });
});
