import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { jest } from '@jest/globals';

// A stand-in for the threads, so that the test decides when the queue empties.
let inspection, onDestroy;
const pools = [];
jest.unstable_mockModule('piscina', () => ({
  Piscina: class extends EventEmitter {
    number = pools.push(this);
    run = () => inspection;
    destroy = () => onDestroy(new Error('Terminating worker thread'));
  },
}));
const { inThread, onAnswer } = await import('./pool.js');
const inspectAnswer = (message, tenant) =>
  onAnswer(tenant, message.length, 'inspectFromServer', {
    message,
    placeholderKey: 'key',
    credentials: [],
    isUnmasked: false,
  });

it("refuses a tenant's large answers past its share of the queue, until those have left it", async () => {
  const large = JSON.stringify('x'.repeat(32 * 2 ** 20 - 2));
  let fail;
  inspection = new Promise((_resolve, reject) => (fail = reject));
  const waiting = [...'aaaaaaaab'].map((tenant) => inspectAnswer(large, tenant).catch(String));

  await expect(inspectAnswer(large, 'a')).rejects.toMatchObject({
    status: 429,
    message: expect.stringContaining('512 MiB of answers that wait for a thread'),
  });
  expect(await inspectAnswer('{"result":{}}', 'a')).toMatchObject({ secrets: [] });

  fail(new Error('a thread ended'));
  expect(await Promise.all(waiting)).toEqual(Array(9).fill('Error: a thread ended'));
  inspection = Promise.resolve('inspected');
  expect(await inspectAnswer(large, 'a')).toBe('inspected');
});

it('fails what waits for a thread that cannot start, with the cause, and then starts anew', async () => {
  inspection = new Promise((_resolve, reject) => (onDestroy = reject));
  const [first, second] = [1, 2].map(() => inThread('a', 'fingerprintText', '{}').catch(String));
  await nextTurn();
  inspection = Promise.resolve('done');
  pools[0].emit('error', new Error('too many open files'));
  expect([await first, await second, pools.length]).toEqual([
    'Error: too many open files',
    'done',
    2,
  ]);
});
