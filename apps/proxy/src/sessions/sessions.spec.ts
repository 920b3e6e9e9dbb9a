import { jest } from '@jest/globals';
import { MemoryState } from '#libs/platform/state';
import { Sessions } from './sessions.js';
import { LIFETIME_MS } from './replicas.js';

const request = {
  tenant: { id: 'tenant' },
  caller: { id: 'caller' },
  credential: {},
  endpoint: {},
  client: { era: 'session' },
};

// The cache takes a start at 0 for none.
beforeEach(() => jest.useFakeTimers().advanceTimersByTime(1));
afterEach(() => jest.useRealTimers());

it('keeps a session that only listens past its lifetime, and ends an idle one', async () => {
  const state = new MemoryState();
  const sessions = new Sessions(state, undefined, {}, 600_000);
  const [listening, idle] = [
    await sessions.begin(request, request.client),
    await sessions.begin(request, request.client),
  ];
  const stream = { ...request, exchange: { whenFinished: () => undefined } };
  (await sessions.find(request, listening)).track(stream, undefined);

  jest.advanceTimersByTime(1.5 * LIFETIME_MS);
  expect(await sessions.find(request, listening)).toMatchObject({ isClosed: false });
  expect(await sessions.find(request, idle)).toBeUndefined();
  await sessions.close();
  state.close();
});

it('cancels a request that arrives while its cancellation is being noted', async () => {
  const state = new MemoryState();
  const sessions = new Sessions(state, undefined, {}, 600_000);
  const session = await sessions.find(request, await sessions.begin(request, request.client));
  const exchange = { cancel: jest.fn(), whenFinished: () => undefined };

  const cancelling = sessions.cancel(session, '1');
  session.track({ ...request, exchange }, '1');
  await cancelling;
  expect(exchange.cancel).toHaveBeenCalledTimes(1);
  expect(await sessions.wasCancelled(session, '1')).toBe(false);
  await sessions.close();
  state.close();
});
