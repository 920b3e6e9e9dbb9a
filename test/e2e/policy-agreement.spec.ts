import fc from 'fast-check';
import { useDeployment } from '../support/deployment.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';

const deployment = useDeployment();

const ROLE_SETS = [['a'], ['b'], ['a', 'b']];
const some = (...values) => fc.constantFrom(...values);
const selectors = {
  roles: some(['a'], ['b']),
  tools: some(['*'], ['mock/read'], ['mock/*e'], ['mock/write', 'mock/read']),
  annotations: some({ readOnly: true }, { destructive: false }),
  when: some('args.n > 1', 'has(args.path)', '"b" in caller.roles', 'tool.endsWith("e")'),
};
const mode = some('enforce', 'enforce', 'observe');
const rules = (fields, required = [], minLength = 0) =>
  fc.array(fc.record({ ...selectors, ...fields }, { requiredKeys: required }), {
    minLength,
    maxLength: minLength + 1,
  });
const constraints = some(
  { path: { path: { within: ['/srv'] } } },
  { n: { oneOf: [1], optional: true } },
);

const policies = fc.record({
  mode: some('enforce', 'enforce', 'enforce', 'observe'),
  allow: rules({}, [], 3),
  deny: rules({ mode }, ['when', 'roles']),
  require: rules({ mode, arguments: constraints }, ['arguments']),
  approve: rules({ mode, hold: some('0s') }, ['hold']),
  inspect: fc.record({ blockAt: some(15, 70, 70, 1000), mode }, { requiredKeys: [] }),
});
const calls = fc.array(
  fc.record({
    caller: fc.nat(ROLE_SETS.length - 1),
    tool: some('read', 'read', 'read', 'write', 'write', 'erase', 'missing'),
    args: fc.oneof(
      { weight: 4, arbitrary: fc.record({ n: some(1, 2), path: some('/srv/a', '/tmp/a') }) },
      some({}, { path: 7 }, { Path: '/srv/a' }, { n: 1, path: '/srv/../../../etc/passwd' }),
      some(
        { n: 1, path: '/srv/[masked:secret:0123456789]' },
        { n: 1, content: '../../etc/passwd' },
      ),
    ),
  }),
  { minLength: 12, maxLength: 12 },
);

const CHANGE_TO = { allow: 'newlyAllowed', deny: 'newlyDenied', hold: 'newlyHeld' };
const verdictOf = ({ decision, code, rule }) => ({ decision, code, rule });

test('explain, tests, replay and the proxy agree', async () => {
  const seen = new Set();
  const agree = async (first, second, made) => {
    const { tenant } = await deployment.connect();
    const callers = await Promise.all(ROLE_SETS.map((roles) => tenant.addAgent(...roles)));
    const described = made.map(({ caller, tool, args }) => ({
      roles: ROLE_SETS[caller],
      tool: `mock/${tool}`,
      arguments: args,
    }));

    const run = async (policy) => {
      const explained = [];
      for (const call of described)
        explained.push(verdictOf(await tenant.api('POST', '/policy/explain', { ...call, policy })));
      const tests = described.map((call, index) => ({
        ...call,
        expect: explained[index].decision,
      }));
      await tenant.api('PUT', '/policy', { ...policy, tests });
      for (const [index, { caller, tool, args }] of made.entries()) {
        // Spaces make every third call large enough to be judged in another thread.
        const spaced = JSON.stringify(args).replace('{', '{'.padEnd(index % 3 ? 1 : 300_000));
        const agent = new RawAgent(`${tenant.proxyUrl}/mock`, callers[caller].apiKey);
        const reply = await agent.send(
          `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${tool}","arguments":${spaced}}}`,
        );
        expect(codeOf(reply)).toBe(explained[index].code ?? 'ok');
      }
      const events = await tenant.events({ type: 'tool.call' });
      const decided = events.filter(({ heldMs }) => heldMs === undefined).slice(-made.length);
      expect(decided.map(verdictOf)).toEqual(explained);
      for (const { code } of explained) seen.add(code);
      return explained.map(({ decision }) => decision);
    };

    const before = await run(first);
    const replayed = await tenant.api('POST', '/policy/replay', { policy: second });
    const after = await run(second);
    const counts = {
      calls: made.length,
      newlyAllowed: 0,
      newlyDenied: 0,
      newlyHeld: 0,
      undetermined: 0,
    };
    for (const [index, decision] of after.entries()) {
      if (decision === before[index]) continue;
      counts[CHANGE_TO[decision]]++;
      seen.add(CHANGE_TO[decision]);
    }
    expect(replayed).toMatchObject(counts);

    const { policy } = await tenant.api('POST', '/policy/suggest', {});
    const narrowed = await tenant.api('POST', '/policy/replay', { policy });
    expect(narrowed).toMatchObject({ newlyAllowed: 0, newlyDenied: 0, newlyHeld: 0 });
  };
  await fc.assert(fc.asyncProperty(policies, policies, calls, agree), {
    seed: 5,
    numRuns: 8,
    endOnFailure: true,
  });

  // So that a change to the generators cannot leave the property with nothing to say.
  expect([...seen]).toEqual(
    expect.arrayContaining([
      null,
      'tool_not_allowed',
      'schema_mismatch',
      'argument_not_allowed',
      'masked_value',
      'threat_detected',
      'approval_pending',
      ...Object.values(CHANGE_TO),
    ]),
  );
}, 180_000);
