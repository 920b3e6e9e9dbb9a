import { TraceQuota } from './trace-quota.js';

it('gives one party at most half of the rate, all of them the rate, and renews both', () => {
  const allowance = new TraceQuota({ limit: 10, windowMs: 1000, text: '10/s' });
  const granted = (party, now) =>
    Array.from({ length: 20 }).filter(
      () => allowance.hasRoomFor(party, now) && (allowance.spend(party), true),
    ).length;
  expect([granted('a', 0), granted('b', 1), granted('c', 999)]).toEqual([5, 5, 0]);
  expect(granted('a', 1000)).toBe(5);
});
