import { Lags } from './lags.js';

const [START, HOUR] = [Date.UTC(2030, 0), 3_600_000];

/** Gives a function that looks at a second of true time, with the wall clock off by some hours. */
function watch() {
  const lags = new Lags();
  return (second, offHours, waiting) =>
    lags.update(
      Object.entries(waiting).map(([stage, at]) => ({
        stage,
        tenant: 'a',
        stamp: typeof at === 'string' ? at : new Date(START + at * 1000).toISOString(),
      })),
      START + second * 1000 + offHours * HOUR,
      second * 1000,
    );
}

it("goes by the events' own times at first", () => {
  expect(watch()(900, 0, { chain: 890, checkpoint: 100 })).toEqual({ chain: 10, checkpoint: 800 });
});

it.each([-1, -9000, 9000])(
  'is the same after a step of %d hours, while a backlog stands or moves',
  (step) => {
    const look = watch();
    look(100, 0, { chain: 0 });
    expect(look(105, step, { chain: 0 }).chain).toBe(105);
    expect(look(110, step, { chain: 30 }).chain).toBe(80);
    expect(look(4000, step, { chain: 30 }).chain).toBe(3970);
    expect(look(4005, step, {})).toEqual({ chain: 0, checkpoint: 0 });
  },
);

it('keeps the age of an event that moves on from the chain to wait for a checkpoint', () => {
  const look = watch();
  look(600, 0, { chain: 0 });
  expect(look(605, 0, { checkpoint: 0 }).checkpoint).toBe(605);
});

it.each([[7200], ['no time at all']])('counts from first sight for the time %s', (stamp) => {
  const look = watch();
  expect([0, 40].map((second) => look(second, 0, { chain: stamp }).chain)).toEqual([0, 40]);
});
