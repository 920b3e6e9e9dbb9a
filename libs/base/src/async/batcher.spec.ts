import { setImmediate as turn } from 'node:timers/promises';
import { Batcher } from './batcher.js';

const settle = () => turn().then(() => turn());

function batcherOf(maxBatch) {
  const runs = [];
  const batcher = new Batcher(
    (items) => new Promise((resolve, reject) => runs.push({ items, resolve, reject })),
    maxBatch,
  );
  return { batcher, runs };
}

it('runs one bounded batch at a time, and answers each item with its own batch', async () => {
  const { batcher, runs } = batcherOf(2);
  const outcomes = [batcher.add(1)];
  await settle();
  outcomes.push(...[2, 3, 4].map((item) => batcher.add(item)));
  expect(batcher.backlog).toBe(3);
  for (const [index, outcome] of ['a', 'b', 'c'].entries()) {
    await settle();
    expect(runs).toHaveLength(index + 1);
    runs[index].resolve(outcome);
  }
  expect(await Promise.all(outcomes)).toEqual(['a', 'b', 'b', 'c']);
  expect(runs.map(({ items }) => items)).toEqual([[1], [2, 3], [4]]);
});

it('fails all that wait with the batch that failed, and then works again', async () => {
  const { batcher, runs } = batcherOf(1);
  const outcomes = Promise.allSettled([batcher.add(1), batcher.add(2)]);
  await settle();
  runs[0].reject('down');
  expect(await outcomes).toEqual(Array(2).fill({ status: 'rejected', reason: 'down' }));
  const later = batcher.add(3);
  await settle();
  runs[1].resolve('up');
  expect([await later, runs[1].items]).toEqual(['up', [3]]);
});
