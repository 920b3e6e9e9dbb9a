import { jest } from '@jest/globals';
import { StateUnavailable } from '#libs/platform/state';
import { ANSWERED, begin, check } from './step.js';

const allowed = {
  callId: '1',
  exchange: {},
  verdict: { decision: 'allow', rule: 'r' },
  services: { log: { error() {} } },
};

it.each([
  [
    'throws',
    () => {
      throw new Error('hunter2');
    },
    'internal_error',
  ],
  ['rejects', () => Promise.reject(new Error('hunter2')), 'internal_error'],
  [
    'cannot reach its store',
    () => Promise.reject(new StateUnavailable('hunter2')),
    'state_unavailable',
  ],
  ['objects', () => ({ decision: 'deny', code: 'rate_limited', reason: '' }), 'rate_limited'],
])('a check that %s refuses, and no later check can undo it', async (_name, decide, code) => {
  const later = jest.fn(() => allowed.verdict);
  const { verdict } = await begin(check(decide)).next(check(later)).run(allowed);
  expect(verdict).toMatchObject({ decision: 'deny', code });
  expect(verdict.reason).not.toContain('hunter2');
  expect(later).not.toHaveBeenCalled();
});

it('a check without an objection grants nothing', async () => {
  expect(await check(() => undefined)({ callId: '1' })).toEqual({ callId: '1' });
});

it('runs steps in order until one stops', async () => {
  const start = begin(async (text) => `${text}a`).next((text) => `${text}b`);
  const later = jest.fn();
  expect(
    await start
      .next(async () => ANSWERED)
      .next(later)
      .run(''),
  ).toBe(ANSWERED);
  expect(later).not.toHaveBeenCalled();
  expect(await start.run('')).toBe('ab');
});
