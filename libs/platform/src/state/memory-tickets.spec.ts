import { jest } from '@jest/globals';
import { MemoryState } from './memory-state.js';

afterEach(() => jest.useRealTimers());

it('refuses at its capacity, and evicts no id before it expires', async () => {
  jest.useFakeTimers({ doNotFake: ['performance'] });
  const state = new MemoryState(() => Date.now());
  const redeem = (id, more = {}) =>
    state.redeem({ book: 'a', id, ttlMs: 60_000, unusedBefore: Date.now(), capacity: 2, ...more });

  const uses = [redeem('long'), redeem('brief', { ttlMs: 500 }), redeem('third'), redeem('brief')];
  expect(await Promise.all(uses)).toEqual(['first', 'first', 'full', 'repeat']);
  expect(await redeem('long', { book: 'b' })).toBe('first');
  expect(await redeem('old', { book: 'b', unusedBefore: 0 })).toBe('unknowable');
  jest.advanceTimersByTime(10_000);
  expect([await redeem('third'), await redeem('long')]).toEqual(['first', 'repeat']);
  state.close();
});
