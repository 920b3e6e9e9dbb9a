import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { DAY_MS } from '../limits.js';
import { runningTimeAgo, withReadings } from './spans.js';

const STEP_MS = DAY_MS / 4;

/** An installation's life, with the true time at which each running time was last seen. */
class History {
  spans = [];
  runningMs = 0;
  trueMs = Date.UTC(2030, 0);
  seen = [];

  run(days, wrongByDays = 0) {
    for (let step = 0; step <= (days * DAY_MS) / STEP_MS; step++) {
      if (step > 0)
        [this.runningMs, this.trueMs] = [this.runningMs + STEP_MS, this.trueMs + STEP_MS];
      const span = withReadings(this.spans.at(-1), this.runningMs, [
        this.trueMs + wrongByDays * DAY_MS,
      ]);
      if (span.startMs === this.spans.at(-1)?.startMs) this.spans.pop();
      this.spans.push(span);
      this.seen.push({ runningMs: this.runningMs, trueMs: this.trueMs });
    }
    return this;
  }

  down(days) {
    this.trueMs += days * DAY_MS;
    return this;
  }

  /** The true age in days of the youngest thing that counts as this old. */
  youngestToGo(days) {
    const limit = runningTimeAgo(this.spans, days * DAY_MS);
    const last = this.seen.findLast(({ runningMs }) => runningMs <= limit);
    return last ? (this.trueMs - last.trueMs) / DAY_MS : Infinity;
  }
}

it('counts running time in full, and nothing before the first reading', () => {
  expect(new History().run(450).youngestToGo(400)).toBe(400);
  expect(new History().run(399).youngestToGo(400)).toBe(Infinity);
  expect(runningTimeAgo([], 400 * DAY_MS)).toBe(-400 * DAY_MS);
});

it('is not slowed by a clock that was wrong for a while', () => {
  expect(new History().run(1, 5000).run(200).run(1, -20_000).run(250).youngestToGo(400)).toBe(400);
});

it('counts downtime once the clock has held for a week', () => {
  const history = new History().run(500).down(100).run(6);
  expect(history.youngestToGo(400)).toBe(500);
  expect(history.run(3).youngestToGo(400)).toBe(400);
});

it('catches up with any downtime in a tenth of the period, but for the week before it', () => {
  const history = new History().run(500).down(3000).run(40);
  expect(history.youngestToGo(400)).toBeLessThanOrEqual(3040 + 9);
  expect(history.run(360).youngestToGo(400)).toBeLessThanOrEqual(3400);
  expect(history.run(1).youngestToGo(400)).toBe(400);
});

it('keeps up on a machine that runs six hours a day', () => {
  const history = new History();
  for (let day = 0; day < 600; day++) history.run(0.25).down(0.75);
  expect(history.youngestToGo(400)).toBeLessThan(460);
});

it('keeps a tenth of the period under a clock that stays wrong', () => {
  expect(new History().run(100).run(20, 9000).youngestToGo(400)).toBe(40);
});

it('finds nothing old too early, whatever a clock shows for less than a week at a time', () => {
  const episode = fc.record({
    downDays: fc.oneof(fc.constant(0), fc.nat(800)),
    wrongDays: fc.nat(6),
    wrongBy: fc.integer({ min: -20_000, max: 20_000 }),
    rightDays: fc.nat(30),
  });
  fc.assert(
    fc.property(
      fc.array(episode, { maxLength: 8 }),
      fc.constantFrom(7, 30, 184),
      (episodes, days) => {
        const history = new History();
        for (const { downDays, wrongDays, wrongBy, rightDays } of episodes) {
          expect(
            history.down(downDays).run(wrongDays, wrongBy).youngestToGo(days),
          ).toBeGreaterThanOrEqual(days);
          expect(history.run(rightDays).youngestToGo(days)).toBeGreaterThanOrEqual(days);
        }
      },
    ),
    fuzz(300),
  );
});
