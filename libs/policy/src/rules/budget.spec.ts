import { Budget } from './budget.js';
import { readPolicy, resolveAnnotations } from '../index.js';

function decide(when, args = {}) {
  const { policy } = readPolicy(JSON.stringify({ allow: [{}], deny: [{ when }] }));
  return policy.permit({
    caller: { id: 'a', name: 'a', email: '', roles: [], claims: {} },
    tool: { server: 's', name: 't', annotations: resolveAnnotations({}) },
    argumentsText: JSON.stringify(args),
    now: new Date(0),
  });
}

it('cuts short a condition that takes few steps and endless time', () => {
  const tree = `[1]${'.map(a, [a, a])'.repeat(45)}`;
  expect(decide(`${tree} != ${tree}`)).toMatchObject({
    cause: 'condition_failed',
    limit: '250 ms',
  });
  expect(decide('args.missing')).toMatchObject({ cause: 'condition_failed', limit: undefined });
  expect(decide('[1].exists(a, a == 2)').allowed).toBe(true);
});

it('names its limit when it stops a check', () => {
  const slow = () => {
    for (const end = performance.now() + 5000; performance.now() < end;);
    return undefined;
  };
  expect(new Budget(20).attempt(slow, true, 'too slow')).toBe('too slow within the limit of 20 ms');
});

it('replaces within a long argument', () => {
  const when = 'args.q.replace(" ", "$&").contains("b$&c")';
  expect(decide(when, { q: 'a '.repeat(100_000) }).allowed).toBe(true);
  expect(decide(when, { q: 'b c' })).toMatchObject({ cause: 'denied' });
});
