import fc from 'fast-check';
import { fuzz } from '../../../test/support/fuzz.js';
import { addUse, markFuture, MAX_BUCKETS, msUntilRoom } from './use-buckets.js';

const HOUR = 3_600_000;
const YEARS = 2 * 365 * 24 * HOUR;
const START = Date.UTC(2030, 0);

function windowOf(limit) {
  const window = {
    buckets: [],
    /** Returns how long to wait, or 0 if the use was counted. */
    spend(at) {
      const now = START + at;
      window.buckets = markFuture(window.buckets, now);
      const wait = msUntilRoom(window.buckets, now, { limit, windowMs: HOUR, text: '' });
      if (wait === 0) window.buckets = addUse(window.buckets, now, HOUR);
      return wait;
    },
  };
  return window;
}

it('slides: never over the limit in any window, and never a hundredth stricter than that', () => {
  const gaps = fc.array(fc.oneof(fc.nat(50), fc.nat(HOUR / 40), fc.nat(HOUR)), {
    maxLength: 400,
    size: 'max',
  });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 12 }), gaps, (limit, waits) => {
      const [window, admitted] = [windowOf(limit), []];
      let now = 0;
      const usedIn = (ms) => admitted.filter((time) => time > now - ms).length;
      for (const gap of waits) {
        const wait = window.spend((now += gap));
        if (wait > 0 ? usedIn(HOUR * 1.01) < limit : usedIn(HOUR) >= limit) return false;
        if (wait === 0) admitted.push(now);
      }
      return true;
    }),
    fuzz(),
  );
});

it('says exactly when to retry', () => {
  const window = windowOf(2);
  expect([0, 600_000, 700_000, HOUR - 1, HOUR, HOUR].map(window.spend)).toEqual([
    0,
    0,
    HOUR - 700_000,
    1,
    0,
    600_000,
  ]);
});

it.each([
  ['runs on', (nth) => nth * 2000],
  ['steps back at each use', (nth) => -nth * 2000],
])('stays small and forgets no use of the last hour, while the clock %s', (_, timeOf) => {
  const window = windowOf(1_000_000);
  for (let nth = 0; nth < 4000; nth++) window.spend(timeOf(nth));
  expect(window.buckets).toHaveLength(MAX_BUCKETS);
  const lastHour = { limit: 1800, windowMs: HOUR, text: '' };
  expect(msUntilRoom(window.buckets, START + timeOf(3999), lastHour)).toBeGreaterThan(0);
});

it.each([YEARS, 1.5 * HOUR, -1.5 * HOUR, -YEARS])(
  'is still full after the clock was off by %d ms for a while, and has room an hour later',
  (step) => {
    const window = windowOf(3);
    expect([0, 1, 2].map(window.spend)).toEqual([0, 0, 0]);
    for (let second = 1; second <= 13; second++) window.spend(step + second * 1000);
    expect(window.spend(14_000)).toBeGreaterThan(HOUR - 15_000);
    expect(window.spend(14_000 + HOUR)).toBe(0);
  },
);

it('stays full for one window, and no longer, after the clock was set back for good', () => {
  const window = windowOf(1);
  expect([0, -YEARS, -YEARS + HOUR - 1, -YEARS + HOUR].map(window.spend)).toEqual([0, HOUR, 1, 0]);
});
