import fc from 'fast-check';
import { Policy, readPolicy, resolveAnnotations, STARTING_POLICY } from '../index.js';

const policyOf = (document) => Policy.fromJson(JSON.stringify(document));
const toolOf = (name, hints = {}) => ({
  server: 'db',
  name,
  annotations: resolveAnnotations(hints),
});
const callOf = (argumentsText, roles = ['user'], tool = toolOf('query')) => ({
  caller: { id: '1', name: 'bot', email: 'bot@a.test', roles, claims: { team: 'red' } },
  tool,
  argumentsText,
  now: new Date('2026-03-04T09:30:00.250Z'),
});

/** What a condition does to a call as an allow rule, and as a deny rule. */
const effectsOf = (when, args) =>
  [{ allow: [{ when }] }, { allow: [{}], deny: [{ when }] }].map(
    (document) => policyOf(document).permit(callOf(args)).cause ?? 'allowed',
  );
const EFFECTS = {
  holds: ['allowed', 'denied'],
  'does not hold': ['no_allow', 'allowed'],
  fails: ['no_allow', 'condition_failed'],
};

describe('permit', () => {
  it.each([{}, { allow: null }, { allow: [] }, { deny: [{ roles: ['other'] }] }])(
    'allows nothing under %j',
    (document) => {
      expect(policyOf(document).permit(callOf('{}', ['admin']))).toEqual({
        allowed: false,
        cause: 'no_allow',
      });
    },
  );

  it('needs one allow and no deny, in whatever order the rules stand', () => {
    const rule = fc.record(
      {
        roles: fc.subarray(['user', 'admin'], { minLength: 1 }),
        tools: fc.constantFrom(['*'], ['db/query'], ['db/drop']),
        when: fc.constantFrom('true', 'false', 'args.missing'),
      },
      { requiredKeys: [] },
    );
    const rules = (maxLength) =>
      fc
        .array(rule, { maxLength })
        .map((all) => all.map((one, n) => ({ ...one, name: `r${n}` })))
        .chain((all) =>
          fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
        );
    fc.assert(
      fc.property(
        rules(5),
        rules(3),
        fc.subarray(['user', 'admin']),
        ([allow, allow2], [deny, deny2], roles) => {
          const call = callOf('{}', roles);
          const selects = (one) =>
            one.tools?.[0] !== 'db/drop' &&
            one.when !== 'false' &&
            (one.roles?.some((role) => roles.includes(role)) ?? true);
          const permission = policyOf({ allow, deny }).permit(call);
          expect(permission.allowed).toBe(
            allow.some((one) => selects(one) && one.when !== 'args.missing') && !deny.some(selects),
          );
          expect(policyOf({ allow: allow2, deny: deny2 }).permit(call)).toEqual(permission);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });

  it.each([
    ['args.n > 100', '{"n":100.5}', 'holds'],
    ['args.n > 100', '{"n":100}', 'does not hold'],
    ['args.n > 100', '{"n":1e400}', 'holds'],
    ['args.n > 100', '{"n":123456789012345678901234567890}', 'holds'],
    ['args.n > 100', '{"n":"101"}', 'fails'],
    ['args.n > 100', '{"n":null}', 'fails'],
    ['args.n > 100', '{}', 'fails'],
    ['args.n', '{"n":1}', 'fails'],
    ['args.n == 9007199254740993', '{"n":9007199254740993}', 'holds'],
    ['args.n == 9007199254740993', '{"n":9007199254740992}', 'does not hold'],
    ['args.a.value == 1', '{"a":{"$typeName":"google.protobuf.BoolValue","value":1}}', 'holds'],
    ['args.n == 1', '{"constructor":null,"n":1}', 'holds'],
    ['has(args.n)', '{"__proto__":{"n":1}}', 'does not hold'],
    ['has(args.toString)', '{}', 'does not hold'],
    ['has(args.n)', '{"n":null}', 'holds'],
    ['"n" in args', '{"n":null}', 'holds'],
    ['has(args.n)', '{"n":false}', 'holds'],
    ['args.all(key, key != "x")', '{"x":1}', 'does not hold'],
    ['args.s.matches("^(a+)+$")', `{"s":"${'a'.repeat(24)}!"}`, 'does not hold'],
    ['tool == "db/query" && caller.claims.team == "red" && "user" in caller.roles', '{}', 'holds'],
    ['now == timestamp("2026-03-04T09:30:00.250Z")', '{}', 'holds'],
    ['now.getHours("Europe/Paris") == 10', '{}', 'holds'],
  ])('%s on %s %s', (when, args, result) => expect(effectsOf(when, args)).toEqual(EFFECTS[result]));

  it.each(['args.a.all(x, args.a.all(y, y == 0))', '!args.a.exists(x, args.a.exists(y, y == 1))'])(
    'fails %s once its loops are over budget',
    (when) => {
      const zeros = (length) => JSON.stringify({ a: Array(length).fill(0) });
      expect(effectsOf(when, zeros(3))).toEqual(EFFECTS.holds);
      expect(effectsOf(when, zeros(400))).toEqual(EFFECTS.fails);
    },
  );

  it('lists a tool that some arguments might be allowed for', () => {
    expect(effectsOf('args.n > 1', undefined)).toEqual(['allowed', 'allowed']);
    expect(effectsOf('caller.name == "bot"', undefined)).toEqual(EFFECTS.holds);
    expect(effectsOf('caller.claims.missing', undefined)).toEqual(EFFECTS.fails);
  });
});

describe('limits and warnings', () => {
  const limitsOf = (limits) =>
    policyOf({ limits })
      .limitsOf(toolOf('query'))
      .map(({ rate }) => rate.text);

  it.each([
    [undefined, ['60/min']],
    [{ perTool: '5/s', tools: { 'db/drop': '1/s' } }, ['5/s']],
    [{ perTool: '5/min', tools: { 'db/query': '300/min' } }, ['300/min']],
    [
      { tools: { '*': '9/min', 'db/*': '2/min', 'db/query': '5/min', '*/query': '99/h' } },
      ['2/min', '99/h'],
    ],
  ])('%j limits db/query to %j', (limits, rates) => expect(limitsOf(limits)).toEqual(rates));

  it('warns of a policy that allows nothing, and of a pattern that matches nothing', () => {
    expect(
      policyOf({ deny: [{ tools: ['db/qeury', 'db/*'] }] }).warnings({
        tools: [toolOf('query')],
        servers: ['db'],
      }),
    ).toEqual([
      expect.stringContaining('no allow rule'),
      'rule deny[0]: db/qeury matches no registered tool',
    ]);
  });

  it.each([
    [[], []],
    [['admin'], []],
    [['user'], [expect.stringContaining('rule ask holds nothing')]],
  ])(
    'with agents of the roles %j, an approve rule in the starting policy earns %j',
    (roles, warnings) => {
      const { policy } = readPolicy(`${STARTING_POLICY}approve: [{ name: ask, tools: [db/drop] }]`);
      const tools = [toolOf('read', { readOnlyHint: true }), toolOf('drop')];
      expect(policy.warnings({ tools, servers: ['db'], roles: new Set(roles) })).toEqual(warnings);
    },
  );
});

describe('annotations', () => {
  it.each([
    [undefined, {}, { readOnly: false, destructive: true, idempotent: false, openWorld: true }],
    [{ readOnlyHint: 'true', destructiveHint: 0 }, {}, { readOnly: false, destructive: true }],
    [{ readOnlyHint: true, destructiveHint: true }, {}, { readOnly: true, destructive: false }],
    [{ readOnlyHint: true }, { destructive: true }, { readOnly: false, destructive: true }],
    [{ readOnlyHint: true, destructiveHint: false }, { readOnly: false }, { destructive: true }],
    [
      { openWorldHint: false, idempotentHint: true },
      { idempotent: false },
      { openWorld: false, idempotent: false },
    ],
  ])('%j with overrides %j', (hints, overrides, resolved) => {
    expect(resolveAnnotations(hints, overrides)).toMatchObject(resolved);
  });

  it.each([
    ['guest', []],
    ['user', ['read']],
    ['analyst', ['read', 'add']],
    ['admin', ['read', 'add', 'drop']],
  ])('the starting policy lets a %s call %j', (role, names) => {
    const { policy } = readPolicy(STARTING_POLICY);
    const tools = [
      toolOf('read', { readOnlyHint: true }),
      toolOf('add', { destructiveHint: false }),
      toolOf('drop'),
    ];
    expect(
      tools
        .filter((tool) => policy.permit(callOf('{}', [role], tool)).allowed)
        .map(({ name }) => name),
    ).toEqual(names);
  });
});
