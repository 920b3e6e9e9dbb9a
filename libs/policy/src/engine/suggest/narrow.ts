import type { JsonObject } from '#libs/base/json';
import { hasParentSegment, type RuleDocument } from '#libs/policy';
import type { Item, ItemsByRole } from './usage.js';

const FIELD_FOR = {
  tool: 'tools',
  prompt: 'prompts',
  resource: 'resources',
  template: 'resources',
} as const;

/** `roles` cannot say this, and a rule without it is for everyone. */
const HAS_NO_ROLE = 'size(caller.roles) == 0';

const both = (test: string, when: string | undefined): string =>
  when === undefined || when === test ? test : `${test} && (${when})`;

/** Whether a pattern would take the name for something other than itself. */
function isUnsafe({ kind, name }: Item): boolean {
  if (name === undefined) return false;
  if (name === '' || name.includes('*')) return true;
  return kind === 'tool' ? /[?[\]{}]/.test(name) : kind === 'resource' && hasParentSegment(name);
}

/** The rule's own patterns for that kind of thing, confined to the item's server. */
function ownPatterns(rule: RuleDocument, { kind, server }: Item): string[] {
  const patterns: readonly { text: string; matchesServer(server: string): boolean }[] | undefined =
    rule[FIELD_FOR[kind]];
  if (!patterns) return [`${server}/*`];
  return patterns
    .filter((pattern) => pattern.matchesServer(server))
    .map(({ text }) => `${server}/${text.slice(text.indexOf('/') + 1)}`);
}

function selectors(items: readonly Item[], patternsOf: (item: Item) => string[]): JsonObject {
  return Object.fromEntries(
    (['tools', 'prompts', 'resources'] as const).flatMap((field) => {
      const patterns = items.filter(({ kind }) => FIELD_FOR[kind] === field).flatMap(patternsOf);
      return patterns.length > 0 ? [[field, [...new Set(patterns)].sort()]] : [];
    }),
  );
}

/** Roles that did the same share a rule. */
function groups(byRole: ItemsByRole): { roles: string[] | undefined; items: Item[] }[] {
  const found = new Map<string, { roles: string[] | undefined; items: Item[] }>();
  for (const [role, items] of [...byRole].sort(([a], [b]) => ((a ?? '') < (b ?? '') ? -1 : 1))) {
    const key = `${role === null} ${[...items.keys()].sort().join()}`;
    const group = found.get(key) ?? {
      roles: role === null ? undefined : [],
      items: [...items.values()],
    };
    if (role !== null) group.roles?.push(role);
    found.set(key, group);
  }
  return [...found.values()];
}

/** The rules that grant of `rule` only what was used. Its annotations and condition stay. */
export function narrow(
  rule: RuleDocument,
  byRole: ItemsByRole,
  takenNames: Set<string>,
): JsonObject[] {
  const { name, annotations } = rule;
  const rules = groups(byRole).flatMap(({ roles, items }) => {
    const when = roles ? rule.when?.text : both(HAS_NO_ROLE, rule.when?.text);
    const unlisted = new Set(
      items.flatMap(({ server, name }) => (name === undefined ? [server] : [])),
    );
    const safe = items.filter((item) => !isUnsafe(item));
    const listed = selectors(safe, (item) =>
      item.kind === 'resource' && unlisted.has(item.server)
        ? ownPatterns(rule, item)
        : [`${item.server}/${item.name}`],
    );
    // A pattern has no escapes, so such a name is compared in a condition.
    const compared = items.filter(isUnsafe).map((item) => {
      const test = `tool == ${JSON.stringify(`${item.server}/${item.name}`)}`;
      const patterns = selectors([item], () => ownPatterns(rule, item));
      return { roles, ...patterns, annotations, when: both(test, when) };
    });
    return [...(safe.length > 0 ? [{ roles, ...listed, annotations, when }] : []), ...compared];
  });
  return rules.map((narrowed) => ({
    name:
      name === undefined || rules.length === 1
        ? name
        : freeName(name, narrowed.roles?.[0], takenNames),
    ...narrowed,
  }));
}

function freeName(name: string, role: string | undefined, taken: Set<string>): string {
  const start = (text: string, length: number): string =>
    text.slice(0, length).replace(/[\p{Cc}\p{Cs}]/gu, '');
  const stem = `${start(name, 60)}-${start(role ?? 'no-role', 30)}`;
  const free = taken.has(stem) ? `${stem}-${taken.size}` : stem;
  taken.add(free);
  return free;
}
