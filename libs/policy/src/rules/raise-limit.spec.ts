import fc from 'fast-check';
import { stringify } from 'yaml';
import { parseRate } from '#libs/base/units';
import { fuzz } from '../../../../test/support/fuzz.js';
import { limitsOfName, parseToolName, raiseLimit, readPolicy, STARTING_POLICY } from '../index.js';

const raise = (source, rate = '300/min', tool = 'fs/read') =>
  raiseLimit(source, parseToolName(tool), parseRate(rate));
const ratesOf = (source, tool) =>
  limitsOfName(readPolicy(source).policy, parseToolName(tool))
    .map(({ rate }) => rate.text)
    .sort();

/** «» marks what is added, and ‹› what is removed. */
it.each([
  '# Ours\nallow:\n    -   tools: [ "*" ]   # all«\nlimits:\n  tools:\n    "fs/read": 300/min»\n\n# The end\n',
  'allow: []«\nlimits:\n  tools:\n    "fs/read": 300/min»',
  '---\nallow:\n- when: |\n    true«\nlimits:\n  tools:\n    "fs/read": 300/min»\n...\n',
  'limits:   # none yet«\n  tools:\n    "fs/read": 300/min»\n  # perTool: 5/s\nallow: []\n',
  'limits:‹ null›«\n  tools:\n    "fs/read": 300/min»\nallow: []\n',
  'limits:\n    perTool: 9/min # low«\n    tools:\n      "fs/read": 300/min»\n\nallow: []\n',
  'limits:\n  tools:«\n    "fs/read": 300/min»\n    # db/query: 1/s\n  perTool: 9/min\n',
  'limits:\n  tools:\n    db/query: 1/s # slow«\n    "fs/read": 300/min»\n  perTool: 9/min\n',
  "limits:\n  tools:\n    'fs/read':   ‹90›«300»/min # why\n    fs/*: 900/min\n",
  'limits: { perTool: 9/min«, "tools": { "fs/read": "300/min" }» } # brief\n',
  'limits: {«"tools": { "fs/read": "300/min" }»}\n',
  '{"allow":[]«, "limits": { "tools": { "fs/read": "300/min" } }»}',
  '{\n\t// Ours\n\t"allow": []«,» // none«\n\t"limits": { "tools": { "fs/read": "300/min" } }»\n}\n',
  '{\n  "limits": {\n    "tools": {\n      "db/*": "1/s", /* slow */«\n      "fs/read": "300/min",»\n    },\n  },\n}',
  '{ "limits": ‹null›«{ "tools": { "fs/read": "300/min" } }» /* later */ }',
  '\uFEFFallow: []\r\nlimits:\r\n  perTool: 9/min«\r\n  tools:\r\n    "fs/read": 300/min»\r\n',
  'limits:\n  tools:\n    fs/*: 90/min«\n  overrides:\n    "fs/read": [300/min]»\n',
  'limits:\n  tools:\n    fs/read: &usual 90/min\n    fs/list: *usual«\n  overrides:\n    "fs/read": [300/min]»\n',
  'limits:\n  overrides:\n    fs/read: [‹9/d, 90/min›«300/min, 9/d»] # why\n',
  'limits:\n  overrides:\n    fs/read:\n    ‹- 90/min›«  [300/min]»\n  perTool: 9/min\n',
])('changes no more than it must of %j', (marked) => {
  const before = marked.replace(/«[^»]*»|[‹›]/g, '');
  expect(raise(before).source).toBe(marked.replace(/‹[^›]*›|[«»]/g, ''));
});

it('leaves a cap on another window, and the other tools of a pattern', () => {
  const { source } = raise('limits: { tools: { "fs/*": 90/min, "*": 5000/d } }');
  expect(ratesOf(source, 'fs/read')).toEqual(['300/min', '5000/d']);
  expect(ratesOf(source, 'fs/write')).toEqual(['5000/d', '90/min']);
  expect(ratesOf(raise(source, '9000/d').source, 'fs/read')).toEqual(['300/min', '9000/d']);
});

it('takes a * in a name for itself', () => {
  const { source } = raise(STARTING_POLICY, '300/min', 'fs/*');
  expect([ratesOf(source, 'fs/*'), ratesOf(source, 'fs/read')]).toEqual([['300/min'], ['60/min']]);
});

it('keeps any name as text, in any layout', () => {
  const unit = fc.oneof(
    fc.constantFrom(...'*?[]{}"\'\\#:,&!|>/ \n\u0085\u2028\u202e\ufeff', '//', '/*', ': '),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
  );
  const limits = fc.record(
    {
      perTool: fc.constant('20/min'),
      tools: fc.constantFrom(null, {}, { 'fs/*': '30/min' }, { '*': '40/min', '*/*': '99/h' }),
      overrides: fc.constantFrom(null, {}, { 'fs/other': ['1/s', '7/min'] }),
    },
    { requiredKeys: [] },
  );
  const layouts = fc.constantFrom(
    (policy) => JSON.stringify(policy),
    (policy) => `// Ours\n${JSON.stringify(policy, null, 4)}`,
    (policy) => stringify(policy),
    (policy) => stringify(policy, { indent: 4, indentSeq: false }),
    (policy) => stringify(policy, { collectionStyle: 'flow', lineWidth: 30 }),
  );
  const policies = fc.record(
    { limits, allow: fc.constant([{ tools: ['*'] }]) },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), policies, layouts, (name, policy, write) => {
      const [before, tool] = [write(policy), `fs/${name}`];
      const { source } = raise(before, '300/min', tool);
      expect(ratesOf(source, tool)).toContain('300/min');
      for (const other of ['fs/other', `fs/${name.replaceAll('*', 'x')}x`, `db/${name}`])
        expect(ratesOf(source, other)).toEqual(ratesOf(before, other));
      expect(source).not.toMatch(/[\u0085\u2028\u202e\ufeff]/);
    }),
    fuzz(200),
  );
});

it.each([
  ['allow: []', '599/min', []],
  ['allow: []', '600/min', ['limits.perCaller (600/min) binds next']],
  ['limits: { perCaller: 1000/h }', '61/min', ['limits.perCaller (1000/h) binds next']],
  [
    'limits: { tools: { fs/read: 9/min, "*": 2/s } }',
    '300/min',
    ['limits.tools.* (2/s) binds next'],
  ],
])('under %s, says what binds before %s does', (source, rate, expected) => {
  expect(raise(source, rate).warnings).toEqual(
    expected.map((text) => expect.stringContaining(text)),
  );
});

it.each([
  ['allow: []', '60/min', 'must be higher than the limit in force, 60/min (limits.perTool)'],
  ['allow: []', '9000/d', 'must have the window of a limit that the tool has: 60/min'],
  ['limits: { <<: { tools: { "*": 1/min }, overrides: { a/b: [1/s] } } }', '2/min', 'in an editor'],
])('under %s, refuses %s', (source, rate, message) => {
  expect(() => raise(source, rate)).toThrow(message);
});

it.each([
  ['"*/read": [1/s]', "one tool's own name"],
  ['fs/read: 1/s', 'must be a list of rates'],
  ['fs/read: [1/min, 2/60s]', 'two rates for one length of window'],
])('refuses the override %s', (entry, message) => {
  expect(() => readPolicy(`limits: { overrides: { ${entry} } }`)).toThrow(message);
});

it("the starting policy's example works once it is uncommented", () => {
  const source = STARTING_POLICY.replace(/# (?=tools:| {2})/g, '');
  expect(ratesOf(source, 'files/read_text_file')).toEqual(['300/min']);
  expect(ratesOf(STARTING_POLICY, 'files/read_text_file')).toEqual(['60/min']);
});
