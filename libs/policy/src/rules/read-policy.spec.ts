import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { PolicyError, readPolicy } from '../index.js';
import { MAX_POLICY_BYTES } from './yaml-faults.js';

function faultsOf(source) {
  try {
    readPolicy(source);
    return [];
  } catch (error) {
    if (error instanceof PolicyError) return error.faults;
    throw error;
  }
}

describe('the ways in which a policy is saved', () => {
  const document = { allow: [{ name: 'a', tools: ['files/*', '*/read'] }] };
  const tabbed = JSON.stringify(document, null, '\t');
  const spellings = {
    YAML: 'allow:\n  - name: a\n    tools: [files/*, "*/read"]\n',
    'YAML with comments':
      '# one\n---\nallow: # two\n  - name:\ta\n    tools: [files/*, "*/read",]\n',
    JSON: JSON.stringify(document),
    'JSON with tabs': tabbed,
    'JSON with comments': `// one\n${tabbed.replace('[', '[ /* two\n */')} // three`,
    'JSON with trailing commas': '{"allow":[{"name":"a","tools":["files/*","*/read",],},],}',
  };

  it.each(Object.entries(spellings))('reads %s, with a BOM and any line ending', (_name, text) => {
    for (const bom of ['', '\ufeff'])
      for (const ending of ['\n', '\r\n', '\r'])
        expect(JSON.parse(readPolicy(bom + text.replaceAll('\n', ending)).json)).toEqual(document);
  });

  it('reads anchors, merges and empty sections', () => {
    const { json } = readPolicy('allow:\n- &a {name: a, roles: [x]}\n- {<<: *a, name: b}\ndeny:\n');
    expect(JSON.parse(json).allow[1]).toEqual({ name: 'b', roles: ['x'] });
  });
});

describe('faults', () => {
  it.each([
    ['', 1, 'the policy', 'is empty'],
    ['- a', 1, 'the policy', 'must be a mapping'],
    ['allow:\n\t- name: a', 2, 'the policy', 'not valid YAML'],
    ['allow: []\n---\ndeny: []', 2, 'the policy', 'not valid YAML'],
    ['allow: []\ndenny: []', 2, 'denny', 'not a known field'],
    ['allow:\n- name: a\n  role: [x]', 3, 'allow[0].role', 'not a known field'],
    ['allow:\n- name: a\n  roles:', 3, 'allow[0].roles', 'must be a list'],
    ['allow:\n- roles: []', 2, 'allow[0].roles', 'must not be empty'],
    ['deny:\r\n- tools:\r\n  - a/b\r\n  - read', 4, 'deny[0].tools[1]', 'server/tool'],
    ['deny:\n- tools: ["a/b?"]', 2, 'deny[0].tools[0]', 'only wildcard'],
    ['deny:\n- when: arg.x == 1', 2, 'deny[0].when', 'arg is unknown'],
    ['deny:\n- when: caller.role == 1', 2, 'deny[0].when', 'caller has no role'],
    ['deny:\n- when: nope(args)', 2, 'deny[0].when', 'no function nope'],
    ['deny:\n- when: args.x ==', 2, 'deny[0].when', 'not a valid condition'],
    ['allow:\n- name: a\n- name: a', 3, 'allow[1].name', 'already the name'],
    ['limits:\n  perTool: 0/min', 2, 'limits.perTool', 'must be a rate'],
    ['limits:\n  tools:\n    query: 1/s', 3, 'limits.tools.query', 'server/tool'],
    ['/* a\n b */ {\n"allow": 1}', 3, 'allow', 'must be a list'],
    ['deny: [{}]\n"deny": []', 2, 'deny', 'duplicate key'],
    ['{"deny": [{}],\n"d\\u0065ny": []}', 2, 'deny', 'duplicate key'],
    ['&key deny: [{}]\n*key : []', 2, 'the policy', 'plain text'],
    ['mode: watch', 1, 'mode', 'enforce or observe'],
    ['allow:\n- mode: observe', 2, 'allow[0].mode', 'not a known field'],
    ['flows:\n- tools: [a/b]', 2, 'flows[0]', 'either after or requires'],
    ['flows:\n- after: { labels: [typo] }', 2, 'flows[0].after.labels[0]', 'is not a label'],
    [
      'flows:\n- { after: { tools: [a/b] }, quorum: 2 }',
      2,
      'flows[0]',
      'must have effect: approve',
    ],
    ['approve:\n- quorum: 0', 2, 'approve[0].quorum', 'at least 1'],
    ['approve:\n- hold: 1h', 2, 'approve[0].hold', 'at most 10 minutes'],
    ['approve:\n- approvers: { groups: [] }', 2, 'approve[0].approvers.groups', 'not be empty'],
    ['inspect: { alertAt: 90, blockAt: 50 }', 1, 'inspect.alertAt', 'above blockAt'],
    ['allow:\n- resources: [a]', 2, 'allow[0].resources[0]', 'server/uri'],
    ['tests:\n- { expect: deny }', 2, 'tests[0]', 'exactly one of'],
    ['tests:\n- { tool: a/b, expect: pass }', 2, 'tests[0].expect', 'allow, deny or hold'],
  ])('%j is wrong at line %i, in %s', (source, line, field, words) => {
    expect(faultsOf(source)).toEqual([{ line, field, message: expect.stringContaining(words) }]);
  });

  const levels = (first, next) =>
    [
      `a0: &a0 ${first}`,
      ...Array.from(
        { length: 6 },
        (_, n) => `a${n + 1}: &a${n + 1} ${next(Array(8).fill(`*a${n}`).join(', '))}`,
      ),
    ].join('\n');

  it.each([
    ['too much text', `#${'x'.repeat(MAX_POLICY_BYTES)}`, /1 MiB/],
    [
      'aliases of aliases',
      levels('[lol, lol]', (aliases) => `[${aliases}]`),
      /2 MiB once its aliases are expanded/,
    ],
    [
      'merges of merges',
      levels('{lol: lol}', (aliases) => `{<<: [${aliases}]}`),
      /aliases are expanded/,
    ],
    [
      'aliases of a long text',
      `a: &a ${'x'.repeat(100_000)}\nb: [${'*a,'.repeat(100)}]`,
      /aliases are expanded/,
    ],
    ['very many aliases', `a: &a x\nb: [${'*a,'.repeat(2000)}]`, /1000 aliases/],
    ['an alias of itself', 'allow: &a [*a]', /aliases are expanded/],
    ['an alias of nothing', 'allow: *a', /alias/],
    ['deep lists', `allow: ${'['.repeat(10_000)}${']'.repeat(10_000)}`, /./],
    ['deep blocks', `allow:\n${'- '.repeat(10_000)}a\ndeny: []`, /./],
    ['a long role', `deny: [{roles: [${'x'.repeat(201)}]}]`, /200 characters/],
    ['a long condition', `deny: [{when: "${'true || '.repeat(600)}true"}]`, /4096/],
    [
      'a deep condition',
      `deny: [{when: "${'('.repeat(2000)}true${')'.repeat(2000)}"}]`,
      /too deeply/,
    ],
  ])('refuses %s', (_name, source, words) => expect(faultsOf(source)[0].message).toMatch(words));

  it('lists at most 20', () => {
    expect(faultsOf(`allow:\n${'- 1\n'.repeat(50)}`)).toHaveLength(20);
  });

  it('throws nothing but a PolicyError', () => {
    const unit = fc.constantFrom(
      'allow',
      'when',
      ': ',
      '- ',
      '\n',
      '  ',
      '&a ',
      '*a ',
      '<<',
      '? ',
      '!!set ',
      ...'[]{},"#|',
    );
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 20 }), (text) =>
        faultsOf(text).every(({ line }) => line >= 1),
      ),
      fuzz(500),
    );
  });
});
