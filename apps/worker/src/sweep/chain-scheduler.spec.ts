import { ChainScheduler } from './chain-scheduler.js';

const tenants = (count) => Array.from({ length: count }, (_, index) => `t${index}`);

test('a few tenants have a turn in every round', () => {
  const scheduler = new ChainScheduler();
  for (let round = 0; round < 3; round++) expect(scheduler.take(tenants(100))).toHaveLength(100);
});

test('many share the rounds evenly, and each has a turn in any three', () => {
  const scheduler = new ChainScheduler();
  const rounds = Array.from({ length: 8 }, () => scheduler.take(tenants(1000)));
  expect(rounds.map(({ length }) => length)).toEqual(rounds.map(() => 334));
  for (let first = 0; first < 6; first++)
    expect(new Set(rounds.slice(first, first + 3).flat()).size).toBe(1000);
});

test('nor does one wait longer when no more arrive', () => {
  const scheduler = new ChainScheduler();
  const waiting = new Set(tenants(1000));
  for (let round = 0; round < 3; round++)
    for (const id of scheduler.take([...waiting])) waiting.delete(id);
  expect(waiting.size).toBe(0);
});
