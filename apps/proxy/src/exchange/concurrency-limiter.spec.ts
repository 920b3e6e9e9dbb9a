import { PassThrough } from 'node:stream';
import { Overloaded } from '#libs/platform/inbound';
import { readBody } from './read-body.js';
import { CpuBudget } from '../threads/cpu-budget.js';
import { Slot, ConcurrencyLimiter } from './concurrency-limiter.js';
import { FairQueue } from '../threads/fair-queue.js';

const MIB = 2 ** 20;
const fill = (concurrency, tenant) =>
  Array.from({ length: 200 }, (_, n) => concurrency.take(tenant, `caller-${n}`)).filter(
    (slot) => slot instanceof Slot && (!slot.pastLimit || slot.leave()),
  );

test('each greedy tenant gets half of what is left, and slots come back once', () => {
  const concurrency = new ConcurrencyLimiter(200, MIB);
  const taken = ['a', 'b', 'c'].map((tenant) => fill(concurrency, tenant));
  expect(taken.map(({ length }) => length)).toEqual([45, 23, 11]);
  expect(concurrency.take('a', 'another')).toMatchObject({ status: 429 });
  const spare = concurrency.take('c', 'another');
  expect(spare.pastLimit).toMatchObject({ status: 429 });
  spare.leave();
  for (const slot of [...taken.flat(), ...taken.flat()]) slot.leave();
  expect(fill(concurrency, 'c')).toHaveLength(45);
});

test('streams have slots of their own', () => {
  const concurrency = new ConcurrencyLimiter(40, MIB);
  const refusals = Array.from({ length: 6 }, () => concurrency.take('a', 'one').becomeStream());
  expect(refusals.map((refusal) => refusal?.status)).toEqual([...Array(5), 429]);
  expect(concurrency.take('a', 'one')).toMatchObject({ pastLimit: undefined });
});

test("one tenant's unsent answers leave room for its small ones, and for other tenants", () => {
  const concurrency = new ConcurrencyLimiter(1000, MIB);
  const slow = Array.from({ length: 9 }, () => concurrency.take('a', 'one'));
  expect(slow.map((slot) => slot.keepsUnsent(32 * MIB))).toEqual([...Array(8).fill(true), false]);
  expect(concurrency.take('a', 'one').keepsUnsent(1000)).toBe(true);
  expect(concurrency.take('b', 'one').keepsUnsent(32 * MIB)).toBe(true);
  for (const slot of slow) slot.leave();
  expect(concurrency.unsent.heldBy('a')).toBe(0);
});

test("one tenant's large bodies leave room for its small ones, and for other tenants", async () => {
  const concurrency = new ConcurrencyLimiter(1000, 8 * MIB);
  const read = (tenant, size, headers = {}) =>
    readBody(
      Object.assign(new PassThrough().end(Buffer.alloc(size)), { headers }),
      8 * MIB,
      concurrency.take(tenant, 'one'),
    );
  const large = Array.from({ length: 16 }, () => concurrency.take('a', 'one'));
  for (const slot of large) expect(slot.growTo(8 * MIB)).toBeUndefined();
  expect(await read('a', 0, { 'content-length': MIB })).toBeInstanceOf(Overloaded);
  expect(await read('a', MIB)).toBeInstanceOf(Overloaded);
  expect(await read('a', 1000)).toHaveLength(1000);
  expect(await read('b', MIB)).toHaveLength(MIB);
  large[0].leave();
  expect(await read('a', MIB)).toHaveLength(MIB);
});

test("a tenant's long queue lets another's task through", async () => {
  const [queue, order] = [new FairQueue(1), []];
  await Promise.all(
    [...'aaaab'].map((tenant) => queue.run(tenant, async () => order.push(tenant))),
  );
  expect(order.join('')).toBe('abaaa');
});

test('one tenant never has every thread, and its failure ends only its own task', async () => {
  const queue = new FairQueue(2);
  let fail;
  const first = queue.run('a', () => new Promise((_resolve, reject) => (fail = reject)));
  const started = [];
  const second = queue.run('a', async () => started.push('a'));
  await queue.run('b', async () => started.push('b'));
  expect(started).toEqual(['b']);

  fail(new Error('a thread ended'));
  await expect(first).rejects.toThrow('a thread ended');
  await second;
  expect(started).toEqual(['b', 'a']);
});

test('a tenant exceeds its CPU budget after a second of overruns, for a hundred times the excess', () => {
  let now = 0;
  const cpu = new CpuBudget(() => now);
  for (let count = 0; count < 1000; count++) cpu.note('ordinary', 9);
  for (let count = 0; count < 4; count++) cpu.note('costly', 250);
  expect(['ordinary', 'costly'].filter((id) => cpu.exceedsCpuBudget(id))).toEqual([]);

  cpu.note('costly', 250);
  now = 24_000;
  expect(['ordinary', 'costly'].filter((id) => cpu.exceedsCpuBudget(id))).toEqual(['costly']);
  now = 26_000;
  expect(cpu.exceedsCpuBudget('costly')).toBe(false);
});
