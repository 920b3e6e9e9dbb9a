import { parse } from 'yaml';
import { readPolicy } from '#libs/policy';
import { subjectOf } from '../locate.js';
import { Usage } from './usage.js';
import { writeSuggestion } from './write.js';

const callOf = (kind, name, roles = ['user']) => ({
  caller: { id: '', name: '', email: '', claims: {}, roles },
  tool: subjectOf(kind, 'db', name),
  argumentsText: '{}',
  now: new Date(),
});

function suggest(source, ...calls) {
  const current = readPolicy(source);
  const usage = new Usage(current.policy, true);
  for (const need of calls.flatMap((call) => usage.needsOfTest(call))) usage.add(need);
  return writeSuggestion(current, usage);
}

it.each([
  'allow: &all [{ tools: ["*"] }]\napprove: *all\n',
  'allow:\n  - &base { roles: [user] }\n  - { <<: *base, name: x }\ndeny:\n  - { <<: *base, tools: [db/drop] }\n',
  'deny: [&rule { tools: [db/query], when: "true" }]\nallow: [*rule]\n',
  'allow:\n  - { roles: &r [user] }\n  - &second { roles: *r }\napprove: [*second]\n',
  '<<: { allow: [{}], mode: enforce }\n',
  '{\n  // ours\n  "allow": [{},],\n  "deny": [{ "tools": ["db/drop"] }]\n}',
  '\uFEFF%YAML 1.2\r\n---\r\nallow:\r\n  - roles: [user] # staff\r\n',
])('narrows allow, and nothing else, in %j', (source) => {
  const { allow, ...rest } = JSON.parse(readPolicy(suggest(source, callOf('tool', 'query'))).json);
  expect(allow).toMatchObject([{ roles: ['user'], tools: ['db/query'] }]);
  expect(rest).toEqual({ ...JSON.parse(readPolicy(source).json), allow: undefined });
});

it.each(['*', 'a*', 'a?', '"*\\', 'x: #y', "*' || true || '", '*\n', '%2A', 'a/../b', '<<', ' '])(
  'keeps the name %j to itself',
  (name) => {
    const source =
      'allow: [{ tools: ["*"], prompts: ["*"], resources: ["*"], when: "true // always\\n" }]';
    for (const kind of ['tool', 'prompt', 'resource']) {
      const { policy } = readPolicy(suggest(source, callOf(kind, name, ['null'])));
      const allows = (asked) => policy.permit(callOf(kind, asked, ['null'])).allowed;
      expect([kind, allows(name), allows('ab')]).toEqual([kind, true, false]);
    }
  },
);

it("falls back on a rule's own patterns for a server with many resources", () => {
  const reads = Array.from({ length: 60 }, (_, index) => callOf('resource', `file:///a/${index}`));
  const [{ resources }] = parse(
    suggest('allow: [{ resources: ["*/file:///a/*", "web/*"] }]', ...reads),
  ).allow;
  expect(resources).toEqual(['db/file:///a/*']);
});

it.each([
  ['allow: [{}]', 'query'],
  ['allow: [{ when: "false || true" }]', 'query'],
  ['allow: [{ when: "false || true" }]', 'a*'],
])('under %j, gives what a caller without roles used to no one who has any', (source, name) => {
  const calls = [callOf('tool', name, []), callOf('tool', 'other')];
  const { policy } = readPolicy(suggest(source, ...calls));
  const allows = (asked, roles) => policy.permit(callOf('tool', asked, roles)).allowed;
  expect([allows(name, []), allows('other', ['user'])]).toEqual([true, true]);
  expect([allows(name, ['user']), allows(name, ['guest']), allows('other', [])]).not.toContain(
    true,
  );
});
