import { PassThrough } from 'node:stream';
import { Overloaded } from '#libs/platform/inbound';
import { readBody } from './read-body.js';
import { Overruns } from '../threads/cpu-budget.js';
import { Seat, Seats } from './concurrency-limiter.js';
import { Turns } from '../threads/fair-queue.js';

const MIB = 2 ** 20;
const fill = (seats, tenant) =>
  Array.from({ length: 200 }, (_, n) => seats.take(tenant, `caller-${n}`)).filter(
    (seat) => seat instanceof Seat && (!seat.pastLimit || seat.leave()),
  );

test('each greedy tenant gets half of what is left, and seats come back once', () => {
  const seats = new Seats(200, MIB);
  const taken = ['a', 'b', 'c'].map((tenant) => fill(seats, tenant));
  expect(taken.map(({ length }) => length)).toEqual([45, 23, 11]);
  expect(seats.take('a', 'another')).toMatchObject({ status: 429 });
  const spare = seats.take('c', 'another');
  expect(spare.pastLimit).toMatchObject({ status: 429 });
  spare.leave();
  for (const seat of [...taken.flat(), ...taken.flat()]) seat.leave();
  expect(fill(seats, 'c')).toHaveLength(45);
});

test('streams have seats of their own', () => {
  const seats = new Seats(40, MIB);
  const refusals = Array.from({ length: 6 }, () => seats.take('a', 'one').becomeStream());
  expect(refusals.map((refusal) => refusal?.status)).toEqual([...Array(5), 429]);
  expect(seats.take('a', 'one')).toMatchObject({ pastLimit: undefined });
});

test("one tenant's unsent answers leave room for its small ones, and for other tenants", () => {
  const seats = new Seats(1000, MIB);
  const slow = Array.from({ length: 9 }, () => seats.take('a', 'one'));
  expect(slow.map((seat) => seat.keepsUnsent(32 * MIB))).toEqual([...Array(8).fill(true), false]);
  expect(seats.take('a', 'one').keepsUnsent(1000)).toBe(true);
  expect(seats.take('b', 'one').keepsUnsent(32 * MIB)).toBe(true);
  for (const seat of slow) seat.leave();
  expect(seats.unsent.heldBy('a')).toBe(0);
});

test("one tenant's large bodies leave room for its small ones, and for other tenants", async () => {
  const seats = new Seats(1000, 8 * MIB);
  const read = (tenant, size, headers = {}) =>
    readBody(
      Object.assign(new PassThrough().end(Buffer.alloc(size)), { headers }),
      8 * MIB,
      seats.take(tenant, 'one'),
    );
  const large = Array.from({ length: 16 }, () => seats.take('a', 'one'));
  for (const seat of large) expect(seat.growTo(8 * MIB)).toBeUndefined();
  expect(await read('a', 0, { 'content-length': MIB })).toBeInstanceOf(Overloaded);
  expect(await read('a', MIB)).toBeInstanceOf(Overloaded);
  expect(await read('a', 1000)).toHaveLength(1000);
  expect(await read('b', MIB)).toHaveLength(MIB);
  large[0].leave();
  expect(await read('a', MIB)).toHaveLength(MIB);
});

test("a tenant's long queue lets another's task through", async () => {
  const [turns, order] = [new Turns(1), []];
  await Promise.all(
    [...'aaaab'].map((tenant) => turns.run(tenant, async () => order.push(tenant))),
  );
  expect(order.join('')).toBe('abaaa');
});

test('one tenant never has every thread, and its failure ends only its own task', async () => {
  const turns = new Turns(2);
  let fail;
  const first = turns.run('a', () => new Promise((_resolve, reject) => (fail = reject)));
  const started = [];
  const second = turns.run('a', async () => started.push('a'));
  await turns.run('b', async () => started.push('b'));
  expect(started).toEqual(['b']);

  fail(new Error('a thread ended'));
  await expect(first).rejects.toThrow('a thread ended');
  await second;
  expect(started).toEqual(['b', 'a']);
});

test('a tenant is in debt after a second of overruns, for a hundred times the excess', () => {
  let now = 0;
  const overruns = new Overruns(() => now);
  for (let count = 0; count < 1000; count++) overruns.note('ordinary', 9);
  for (let count = 0; count < 4; count++) overruns.note('costly', 250);
  expect(['ordinary', 'costly'].filter((id) => overruns.isInDebt(id))).toEqual([]);

  overruns.note('costly', 250);
  now = 24_000;
  expect(['ordinary', 'costly'].filter((id) => overruns.isInDebt(id))).toEqual(['costly']);
  now = 26_000;
  expect(overruns.isInDebt('costly')).toBe(false);
});
