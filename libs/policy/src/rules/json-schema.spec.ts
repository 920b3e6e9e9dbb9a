import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { blocks, pages } from '../../../../test/support/docs.js';
import { policyJsonSchema } from './json-schema.js';
import { readPolicy } from './read-policy.js';
import { STARTING_POLICY } from './starting-policy.js';

const TESTED = 'tests: [{ roles: [a], tool: a/b, arguments: { n: 1 }, expect: hold }]';

const fits = new Ajv({ validateFormats: false, allowUnionTypes: true }).compile(
  JSON.parse(JSON.stringify(policyJsonSchema())),
);

it("accepts the manual's policies", () => {
  const policies = pages.flatMap((page) => blocks(page, 'yaml'));
  expect(policies.length).toBeGreaterThan(5);
  for (const policy of [STARTING_POLICY, 'deny:', TESTED, ...policies])
    expect([policy, fits(parse(policy)) || fits.errors]).toEqual([policy, true]);
});

it.each([
  'alow: []',
  'mode: observ',
  'allow: [{ tool: [a/b] }]',
  'allow: [{ tools: a/b }]',
  'allow: [{ annotations: { readonly: true } }]',
  'require: [{ tools: [a/b] }]',
  'require: [{ arguments: { path: { pth: { within: [/srv] } } } }]',
  'require: [{ arguments: { path: { path: { withn: [/srv] } } } }]',
  'approve: [{ quorum: 0 }]',
  'approve: [{ approvers: { group: [a] } }]',
  'flows: [{ after: { tool: [a/b] } }]',
  'limits: { pertool: 1/s }',
  'tests: [{ tool: a/b, expect: denied }]',
  'tests: [{ tool: a/b, args: {}, expect: deny }]',
  'tests: [{ tool: a/b, arguments: [], expect: deny }]',
])('refuses %s, as a save does', (policy) => {
  expect(fits(parse(policy))).toBe(false);
  expect(() => readPolicy(policy)).toThrow(/^line 1/);
});
