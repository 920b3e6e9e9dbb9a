import { Policy, resolveAnnotations } from '../index.js';

const toolOf = (name, inputSchema) => ({
  server: 'bank',
  name,
  annotations: resolveAnnotations({}),
  inputSchema,
});
const object = (properties) => ({ type: 'object', properties });
const tools = [
  toolOf(
    'pay',
    object({
      amount: { type: 'integer' },
      memo: { type: 'string' },
      urgent: { type: 'boolean' },
      fee: { anyOf: [{ type: 'number' }, { type: 'null' }] },
      either: { type: ['number', 'string'] },
      anything: {},
      to: object({ iban: { type: 'string' } }),
      lines: { type: 'array', items: object({ sum: { type: 'number' } }) },
      tags: { type: 'array', items: { type: 'string' } },
      linked: { $ref: '#/$defs/other' },
      headers: { ...object({}), additionalProperties: { type: 'string' } },
    }),
  ),
  toolOf('refund', object({ order: { type: 'string' } })),
  toolOf('ping', { type: 'object' }),
];
const warningsOf = (document) =>
  Policy.fromJson(JSON.stringify({ allow: [{ tools: ['*'] }], ...document })).warnings({
    tools,
    servers: ['bank'],
  });
const denying = (when, selectors = {}) => warningsOf({ deny: [{ name: 'r', when, ...selectors }] });
const undeclared = (name) => `rule r: no tool that it selects declares the argument ${name}`;

it.each([
  ['has(args.ammount) && args.ammount > 100', 'ammount'],
  ['args["ammount"] > 100', 'ammount'],
  ['"ammount" in args', 'ammount'],
  ['args.to.ibam.startsWith("DE")', 'to.ibam'],
  ['args.lines[0].summ > 1', 'lines[].summ'],
  ['args.lines.exists(line, line.summ > 1)', 'lines[].summ'],
  ['args.headers[args.kye] == "x"', 'kye'],
  ['has(args.constructor)', 'constructor'],
])('%s reads an undeclared argument', (when, name) => {
  expect(denying(when)).toEqual([undeclared(name)]);
});

it.each([
  ['args.amount > "100"', 'amount, which is declared as number, with a string'],
  ['"1" == args.fee', 'fee, which is declared as number or null, with a string'],
  ['args.amount in [1, "2"]', 'amount, which is declared as number, with a string'],
  ['args.memo != 1', 'memo, which is declared as string, with a number'],
  ['args.urgent == "true"', 'urgent, which is declared as boolean, with a string'],
  ['1 in args.tags', 'tags[], which is declared as string, with a number'],
  ['now.getHours("Europe/Berlim") > 8', 'unknown time zone "Europe/Berlim"'],
])('%s cannot be meant', (when, text) => {
  expect(denying(when)).toEqual([expect.stringContaining(text)]);
});

it.each([
  'args.amount > 100.5 && args.order == "a" && args.fee != null && args.urgent == true',
  'args.either == "1" || args.either == 1 || args.anything == 1 || args.anything.x == "a"',
  'args.linked.x == 1 || args.headers.accept == "a" || "x" in args.tags',
  'string(args.amount) == "1" && size(args.memo) > 3',
  '[{"x": 1}].exists(args, args.x == 1)',
  'args.exists(key, key == "x") || args.to.exists(key, key == "x")',
  'now.getHours("Europe/Berlin") + now.getHours("-08:00") + now.getHours("UTC") > now.getHours()',
])('%s earns no warning', (when) => {
  expect(denying(when)).toEqual([]);
});

it('goes by the tools that the rule selects, if they list their arguments', () => {
  expect(denying('args.amount > 1', { tools: ['bank/refund'] })).toEqual([undeclared('amount')]);
  expect(denying('args.amount > 1', { tools: ['bank/ping'] })).toEqual([]);
  expect(denying('args.topic == "a"', { tools: ['bank/pay'], prompts: ['bank/*'] })).toEqual([]);
});

it.each([
  ['allow', {}],
  ['require', { arguments: { memo: { oneOf: ['a'] } } }],
  ['approve', {}],
  ['flows', { after: { tools: ['bank/ping'] } }],
])('checks the conditions of %s too', (section, rest) => {
  expect(warningsOf({ [section]: [{ name: 'r', when: 'args.ammount > 1', ...rest }] })).toEqual([
    undeclared('ammount'),
  ]);
});
