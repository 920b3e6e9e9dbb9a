import assert from 'node:assert/strict';
import { CALL_HEAD, Refusal, type Customer } from '../customer.js';
import {
  accents,
  key,
  letters,
  nested,
  prose,
  repeating,
  SHAPES,
  DENSE_SHAPES,
  times,
  within,
  type Shape,
} from '../shapes.js';
import { KiB, MiB, oneByOne, trial, type Send } from '../trial.js';

/** The call makes the proxy compile it too. */
const saving =
  (make: (size: number) => object | string): Send =>
  async (customer, size) => {
    const policy = make(size);
    await (typeof policy === 'string'
      ? customer.api('PUT', '/policy', policy)
      : customer.setPolicy(policy));
    await customer.call({ value: 'a' });
  };

const ALLOW = "allow: [{ tools: ['*'] }]\n";
const DOCUMENTS: Readonly<Record<string, Shape>> = {
  comments: repeating(ALLOW, '# Nothing to see.\n', ''),
  'many items': repeating(`${ALLOW}deny:\n- tools:\n`, (index) => `  - a/${key(index)}*\n`, ''),
  'many keys': repeating(`${ALLOW}limits:\n tools:\n`, (index) => `  a/${key(index)}: 1/s\n`, ''),
  'one line of JSON': repeating(
    '{"allow":[{"roles":[',
    (index) => `"${key(index)}",`,
    '"user"]}]}',
  ),
  'long conditions': repeating(
    `${ALLOW}deny:\n`,
    (index) => `- { tools: [a/b], when: '${`args.a == "${key(index)}" || `.repeat(30)}false' }\n`,
    '',
  ),
};

const RULES: Readonly<Record<string, (index: number) => object>> = {
  allow: (index) => ({ tools: [index ? `mock/${key(index)}*` : '*'] }),
  deny: (index) => ({ when: `args.value == "${key(index)}"` }),
  require: (index) => ({ arguments: { value: { noneOf: [key(index)] } } }),
  approve: (index) => ({ when: `args.value == "${key(index)}"` }),
  flows: (index) => ({ after: { tools: [`mock/${key(index)}`] }, tools: ['*'] }),
};

const TEST = { tool: 'mock/tool', arguments: { value: 'a' }, expect: 'allow' };
const terms = (make: (size: number) => object): Send =>
  saving((size) => ({ approve: [{ tools: ['other/*'], ...make(size) }] }));

const explain = (customer: Customer, body: string): Promise<unknown> =>
  customer.api('POST', '/policy/explain', body);
const QUESTION = '{"roles":["user"],"tool":"mock/tool","arguments":{"value":';

/** Being held is what counts as working here. */
async function held(customer: Customer, args: string): Promise<void> {
  await customer.setPolicy({ approve: [{ tools: ['*'], hold: '0s' }] });
  const answer = await customer.post(`${CALL_HEAD}${args}}}`).catch((error: unknown) => {
    if (error instanceof Refusal && error.message.includes('approval_pending')) return 'held';
    throw error;
  });
  assert.equal(answer, 'held');
}

export const POLICIES = [
  trial(
    "policy: a rule's name",
    10,
    100,
    /100/,
    saving((size) => ({ allow: [{ name: letters(size) }] })),
  ),
  trial(
    'policy: a role',
    10,
    200,
    /200/,
    saving((size) => ({ deny: [{ roles: [letters(size)] }] })),
  ),
  trial(
    'policy: a group',
    10,
    200,
    /200/,
    terms((size) => ({ approvers: { groups: [letters(size)] } })),
  ),
  trial(
    'policy: a condition',
    60,
    4096,
    /4096 characters/,
    saving((size) => ({ allow: [{ when: repeating('', 'args.value == "b" || ', 'true')(size) }] })),
  ),
  trial(
    'policy: aliases',
    10,
    1000,
    /1000 aliases/,
    saving((size) => `allow:\n- roles: &staff [user]\n${'- roles: *staff\n'.repeat(size)}`),
  ),
  trial(
    'policy: tests',
    20,
    1000,
    /1000 tests/,
    saving((size) => ({ tests: times(size, () => TEST) })),
  ),
  ...Object.entries(RULES).map(([section, rule]) =>
    trial(
      `policy: ${section} rules`,
      20,
      2000,
      /2000 rules/,
      saving((size) => ({ [section]: times(size, rule) })),
    ),
  ),
  ...Object.entries(DOCUMENTS).map(([name, shape]) =>
    trial(`policy: ${name}`, 4 * KiB, MiB, /1 ?MiB/, saving(shape)),
  ),
  trial('API: nesting', 4, 128, /128/, (customer, size) =>
    explain(customer, `${QUESTION}${nested(size - 2)}}}`),
  ),
  ...Object.entries({ ...SHAPES, ...DENSE_SHAPES }).map(([name, shape]) =>
    trial(`API: ${name}`, KiB, MiB, /1 ?MiB/, (customer, size) =>
      explain(customer, within(QUESTION, shape, '}}')(size)),
    ),
  ),
  trial(
    'approval: quorum',
    1,
    10,
    /at most 10/,
    terms((quorum) => ({ quorum })),
  ),
  trial(
    'approval: seconds of hold',
    45,
    600,
    /10 minutes/,
    terms((size) => ({ hold: `${size}s` })),
  ),
  trial(
    'approval: hours to expiry',
    1,
    720,
    /30 days/,
    terms((size) => ({ expires: `${size}h` })),
  ),
  trial(
    'approval: open ones',
    1,
    20,
    /20 open/,
    oneByOne((customer, count) => held(customer, `{"value":${count}}`)),
  ),
  ...Object.entries({ prose, 'not ASCII': accents }).map(([name, shape]) =>
    trial(`approval: arguments, ${name}`, KiB, MiB, /1 ?MiB/, (customer, size) =>
      held(customer, within('{"value":', shape, '}')(size)),
    ),
  ),
];
