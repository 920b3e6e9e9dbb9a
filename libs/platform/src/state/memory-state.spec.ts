import { jest } from '@jest/globals';
import fc from 'fast-check';
import { MemoryState } from './memory-state.js';
import { BUCKETS } from './shared-state.js';

const windowOf = (key, limit, windowMs) => ({ key, rate: { limit, windowMs, text: '' } });

beforeEach(() => jest.useFakeTimers({ now: 0 }));
afterEach(() => jest.useRealTimers());

it('slides: never over the limit in any window, and never a bucket stricter than that', async () => {
  const gaps = fc.array(
    fc.oneof(fc.nat(12), fc.nat(12_000), fc.integer({ min: 9985, max: 10_015 })),
    { maxLength: 60, size: 'max' },
  );
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 5 }), gaps, async (limit, waits) => {
      const state = new MemoryState(Date.now);
      const admitted = [];
      const usedIn = (ms) => admitted.filter((time) => time > Date.now() - ms).length;
      for (const wait of waits) {
        jest.advanceTimersByTime(wait);
        if (await state.spend([windowOf('a', limit, 10_000)])) {
          expect(usedIn(10_000 + 10_000 / BUCKETS)).toBeGreaterThanOrEqual(limit);
        } else {
          expect(usedIn(10_000)).toBeLessThan(limit);
          admitted.push(Date.now());
        }
      }
      state.close();
    }),
    { seed: 1 },
  );
});

it('counts in every window or in none', async () => {
  const state = new MemoryState(Date.now);
  const [wide, narrow] = [windowOf('a', 2, 1000), windowOf('b', 1, 1000)];
  const full = [];
  for (const windows of [[wide, narrow], [wide, narrow], [wide], [wide]])
    full.push((await state.spend(windows))?.window);
  expect(full).toEqual([undefined, narrow, undefined, wide]);
});

it.each([3, 1])('says exactly when to retry, with the limit now at %i', async (limit) => {
  const state = new MemoryState(Date.now);
  for (let use = 0; use < 3; use++) {
    await state.spend([windowOf('a', 3, 1000)]);
    jest.advanceTimersByTime(100);
  }
  const windows = [windowOf('a', limit, 1000)];
  jest.advanceTimersByTime((await state.spend(windows)).retryAfterMs - 1);
  expect(await state.spend(windows)).toBeDefined();
  jest.advanceTimersByTime(1);
  expect(await state.spend(windows)).toBeUndefined();
});

it("lets a flood of values displace only its tenant's of that kind", async () => {
  const state = new MemoryState();
  const keys = ['session/a/1', 'cancelled/b/1', 'cancelled/a/first'];
  for (const key of keys) await state.set(key, '1', 60_000);
  for (let nth = 0; nth < 50_000; nth++) void state.set(`cancelled/a/${nth}`, '', 60_000);
  expect(await Promise.all(keys.map((key) => state.renew(key, 1)))).toEqual(['1', '1', undefined]);
});

it('keeps a value until it is deleted', async () => {
  const state = new MemoryState();
  await state.set('a', '1', 60_000);
  expect(await state.renew('a', 60_000)).toBe('1');
  await state.delete('a');
  expect(await state.renew('a', 60_000)).toBeUndefined();
});
