import { jest } from '@jest/globals';
import { RefusalCoalescer } from './refusal-coalescer.js';

const tenant = { tenantId: 'a' };
const refusal = { type: 'auth.failed', actor: null, code: 'bad_key', address: 'one' };
let emitted, folder;

beforeEach(() => {
  jest.useFakeTimers({ now: 0 });
  emitted = [];
  folder = new RefusalCoalescer((_keyring, event) => emitted.push(event.detail));
});
afterEach(() => jest.useRealTimers());

it('folds a run into one event once it goes quiet', () => {
  for (let n = 0; n < 30; n++) {
    folder.add(tenant, { ...refusal, address: `address-${n}`, detail: { n } });
    jest.advanceTimersByTime(100);
  }
  expect(emitted).toEqual([]);
  jest.advanceTimersByTime(600);
  expect(emitted).toMatchObject([
    { n: 0, count: 30, firstAt: '1970-01-01T00:00:00.000Z', lastAt: '1970-01-01T00:00:02.900Z' },
  ]);
  expect(emitted[0].addresses).toHaveLength(10);
});

it('reports a flood while it lasts, and loses no count', () => {
  for (let n = 0; n < 250; n++) {
    folder.add(tenant, refusal);
    jest.advanceTimersByTime(100);
  }
  expect(emitted).toHaveLength(2);
  folder.close();
  expect(emitted.reduce((sum, { count }) => sum + count, 0)).toBe(250);
  expect(jest.getTimerCount()).toBe(0);
});

it('keeps tenants, types, actors and codes apart', () => {
  folder.add({ tenantId: 'b' }, refusal);
  for (const change of [{}, { type: 'request.refused' }, { actor: 'x' }, { code: 'other' }])
    folder.add(tenant, { ...refusal, ...change });
  folder.close();
  expect(emitted).toHaveLength(5);
});
