import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { describeSize, parseDuration, parseRate, parseSize } from './index.js';

it.each([
  ['0s', 0],
  ['250ms', 250],
  [' 45 s ', 45_000],
  ['10m', 600_000],
  ['2hours', 7_200_000],
  ['1d', 86_400_000],
])('reads the duration %j', (text, ms) => expect(parseDuration(text)).toBe(ms));

it.each(['', '5', 's', '-1s', '1.5h', '1M', '1w', '1h30m', '1234567s'])(
  'refuses the duration %j',
  (text) => expect(parseDuration(text)).toBeUndefined(),
);

it.each([
  ['60/min', 60, 60_000],
  ['5 / 10s', 5, 10_000],
  ['1/1000ms', 1, 1000],
  ['1/day', 1, 86_400_000],
])('reads the rate %j', (text, limit, windowMs) =>
  expect(parseRate(text)).toEqual({ limit, windowMs, text }),
);

it.each(['', '60', '0/s', '-1/s', '1.5/s', '1/0s', '1/999ms', '1/25h', '1/week'])(
  'refuses the rate %j',
  (text) => expect(parseRate(text)).toBeUndefined(),
);

it.each([
  ['1', 1, '1 bytes'],
  ['512kib', 2 ** 19, '512 KiB'],
  ['8 MiB', 2 ** 23, '8 MiB'],
  ['1GiB', 2 ** 30, '1024 MiB'],
])('reads and describes the size %j', (text, bytes, described) => {
  expect([parseSize(text), describeSize(bytes)]).toEqual([bytes, described]);
});

it.each(['', '0', '-1', '8MB', '1.5MiB', 'MiB'])('refuses the size %j', (text) =>
  expect(parseSize(text)).toBeUndefined(),
);

it('reads a size back from its description', () =>
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 999_999 }), fc.nat(20), (count, shift) => {
      const bytes = count * 2 ** Math.min(shift, 19);
      return parseSize(describeSize(bytes).replace(' bytes', '')) === bytes;
    }),
    fuzz(),
  ));

it('reads any text as a whole quantity within its bounds, or not at all', () => {
  const unit = fc.constantFrom(...'0019/ .-e', '999999', 'ms', 's', 'min', 'd', 'GiB');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 5 }), (text) => {
      const { limit = 1, windowMs = 1000 } = parseRate(text) ?? {};
      const whole = [parseDuration(text) ?? 0, parseSize(text) ?? 1, limit, windowMs];
      expect(whole.filter((value) => !Number.isInteger(value) || value < 0)).toEqual([]);
      expect(limit >= 1 && windowMs >= 1000 && windowMs <= 86_400_000).toBe(true);
    }),
    fuzz(300),
  );
});
