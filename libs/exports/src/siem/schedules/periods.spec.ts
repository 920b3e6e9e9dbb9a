import { periodEndingAt, startOfPeriod } from './periods.js';

it.each([
  ['daily', '2028-02-28T23:59:59.999Z', '2028-02-28', '2028-02-28'],
  ['daily', '2027-01-01T00:00:00.000Z', '2027-01-01', '2027-01-01'],
  ['weekly', '2027-01-03T23:59:59.999Z', '2026-12-28', '2027-01-03'],
  ['weekly', '2027-01-04T00:00:00.000Z', '2027-01-04', '2027-01-10'],
  ['monthly', '2028-01-31T12:00:00.000Z', '2028-01-01', '2028-01-31'],
  ['monthly', '2028-02-01T00:00:00.000Z', '2028-02-01', '2028-02-29'],
  ['monthly', '2026-12-31T23:59:59.999Z', '2026-12-01', '2026-12-31'],
])('%s: %s lies in the period from %s to %s', (frequency, time, first, last) => {
  expect(periodEndingAt(frequency, startOfPeriod(frequency, new Date(time), 1))).toEqual({
    from: new Date(`${first}T00:00:00.000Z`),
    to: new Date(`${last}T23:59:59.999Z`),
  });
});
