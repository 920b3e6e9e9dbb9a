import { jest } from '@jest/globals';
import { RawObject } from '#libs/base/json';
import { ServerFailure } from '../failure.js';
import { resultText } from '../protocol/message.js';
import { Peer } from './peer.js';
import { readFromServer } from './read-from-server.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const QUOTED = resultText('2', '{"content":[]}');

async function outcomeAfter(line, end) {
  let events;
  const heard = jest.fn();
  const peer = new Peer({
    era: 'session',
    open: (given) => {
      events = given;
      return { sharesChannel: true, send: async () => {}, close: async () => {} };
    },
    read: (text) => readFromServer(text, []),
    unrelated: heard,
    onLost() {},
  });
  const ask = () => peer.request('tools/call', RawObject.EMPTY, { timeoutMs: 10_000 });
  // The first request is taken for the handshake.
  await Promise.all([ask(), events.receive(resultText('1', '{}'))]);

  const outcome = ask().catch((error) => error);
  await events.receive(line);
  await jest.advanceTimersByTimeAsync(9000);
  await end(events);
  await jest.advanceTimersByTimeAsync(2000);
  expect(heard).not.toHaveBeenCalled();
  return outcome;
}

it.each([
  `upstream replied ${QUOTED}`,
  `[trace]${QUOTED}`,
  `50%\rreply ${QUOTED}`,
  `\u001b[90m${QUOTED}`,
  'WARN retrying after {"jsonrpc":"2.0","id":2,"error":{"code":-32000,"message":"busy"}}',
  'will send {"jsonrpc":"2.0","id":7,"method":"elicitation/create","params":{}}',
  `${QUOTED} (cached)`,
  `${QUOTED} {"ms":4}`,
  '{"result":{"hits":12}} took 4ms',
  '{"result":{"hits":[1,2,…',
  '{"id":2,"result":{"hits":12}}',
  '{"jsonrpc":"2.0","id":2,"result":"0x10"}',
  '{"jsonrpc":"2.0","id":"node","result":{"mean":NaN}}',
  '{"jsonrpc":"2.0","result":{"hits":[1,2,…',
])('the log line %j neither answers a call nor fails it', async (line) => {
  const answer = ({ receive }) => receive(resultText('2', '{"a":1}'));
  expect(await outcomeAfter(line, answer)).toMatchObject({ result: { a: 1 } });
  const exit = ({ lost }) => lost(new ServerFailure('outcome_unknown', 'it exited'));
  expect((await outcomeAfter(line, exit)).message).toBe('it exited');
  expect((await outcomeAfter(line, () => {})).message).toMatch(/did not answer within 10 s/);
});
