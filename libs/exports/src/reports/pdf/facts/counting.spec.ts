import fc from 'fast-check';
import { Ranking } from './ranking.js';
import { DAY, Timeline } from './timeline.js';
import { textOf } from './values.js';
import { dayOf, Verifications } from './verifications.js';

fc.configureGlobal({ seed: 1 });

describe('a ranking', () => {
  it('stays small in a flood of names, and finds a frequent one that comes late', () => {
    const ranking = new Ranking(100);
    for (let count = 0; count < 10_000; count++)
      ranking.add(count > 5000 && count % 10 === 0 ? 'late' : `name-${count}`, 'deny');
    expect(ranking.size).toBeLessThanOrEqual(100);
    expect(ranking.total).toBe(10_000);
    expect(ranking.top(1)[0].key).toBe('late');
  });

  it('is never too high, nor too low by more than it says', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(12).map(String), { maxLength: 200, size: 'max' }), (names) => {
        const ranking = new Ranking(6);
        for (const name of names) ranking.add(name, 'deny');
        for (const { key, total } of ranking.top(6)) {
          const missing = names.filter((name) => name === key).length - total;
          expect(missing).toBeGreaterThanOrEqual(0);
          expect(missing).toBeLessThanOrEqual(ranking.shortfall);
        }
      }),
    );
  });
});

test('a timeline puts each call in its own bar, and has few bars for any times', () => {
  const time = fc.oneof(fc.nat(), fc.date({ noInvalidDate: true }).map(Number));
  fc.assert(
    fc.property(fc.array(time, { minLength: 1 }), (times) => {
      const timeline = new Timeline();
      for (const one of [...times, NaN]) timeline.add(one, 'deny');
      const bars = timeline.over({ from: 0, to: 1 });
      expect(bars.length).toBeLessThanOrEqual(93);
      expect(bars.reduce((sum, { deny }) => sum + deny, 0)).toBe(times.length);
      for (const { start, deny } of bars)
        expect(deny).toBe(
          times.filter((one) => one >= start && one < start + timeline.step).length,
        );
    }),
  );
});

test('a day shows its worst verification, and only a whole day can be missed', () => {
  const verifications = new Verifications();
  const noon = Date.parse('2026-03-01T12:00Z');
  for (const outcome of ['intact', 'broken', 'intact'])
    verifications.add({ time: new Date(noon + DAY).toISOString(), outcome });
  expect([...verifications.days.values()]).toEqual(['broken']);
  const missed = (to) => [...verifications.missedDays({ from: noon, to: Date.parse(to) })];
  expect(missed('2026-03-03T23:00Z')).toEqual([]);
  expect(missed('2026-03-03T23:59:59.999Z')).toEqual([dayOf(noon) + 2]);
});

test('long names that begin alike are cut, and stay apart', () => {
  const [one, other] = ['a', 'b'].map((end) => textOf('x'.repeat(2000) + end));
  expect(one.length).toBeLessThan(120);
  expect(one).not.toBe(other);
});
