import { Document, isAlias, isMap, isNode, isScalar, isSeq, visit, YAMLSeq, type Node } from 'yaml';
import type { JsonObject } from '#libs/base/json';
import type { ReadPolicy } from '#libs/policy';
import { narrow } from './narrow.js';
import { NO_RULE, type Usage } from './usage.js';

const STYLE = { lineWidth: 100, flowCollectionPadding: false };

/** A copy to edit. JSON has no comments left, and is laid out anew. */
function editable({ yaml, json }: ReadPolicy): Document {
  if (!isMap(yaml.contents) || yaml.contents.flow) return new Document(JSON.parse(json));
  const document = yaml.clone();
  // Other sections must not lose the anchors that go with the old rules.
  const leaving = new Set<unknown>();
  const allow = document.get('allow', true);
  if (isNode(allow)) visit(allow, { Node: (_key, node) => void leaving.add(node) });
  const copies = new Map<unknown, Node>();
  visit(document, {
    Alias(_key, alias) {
      if (!leaving.has(alias) && leaving.has(alias.resolve(document)))
        copies.set(alias, plainNode(document, alias.toJS(document, { maxAliasCount: -1 })));
    },
  });
  visit(document, { Alias: (_key, alias) => copies.get(alias) });
  return document;
}

const plainNode = (document: Document, value: unknown): Node =>
  document.createNode(value, { aliasDuplicateObjects: false });

function copyComments(from: unknown, to: unknown): void {
  if (!isNode(from) || !isNode(to)) return;
  const { comment, commentBefore, spaceBefore } = from;
  Object.assign(to, { comment, commentBefore, spaceBefore });
  if (!isMap(from) || !isMap(to)) return;
  const nameOf = (key: unknown): unknown => (isScalar(key) ? key.value : key);
  for (const pair of to.items) {
    const old = from.items.find(({ key }) => nameOf(key) === nameOf(pair.key));
    copyComments(old?.key, pair.key);
    copyComments(old?.value, pair.value);
  }
}

function ruleNode(document: Document, rule: JsonObject): Node {
  const node = plainNode(document, rule);
  visit(node, {
    Collection(_key, collection) {
      if (collection !== node) collection.flow = collection.items.length <= 4;
    },
  });
  return node;
}

/** What only observe mode let run. As rules they would widen the policy, so they are a comment. */
function offer(document: Document, rules: readonly JsonObject[]): string {
  const offered = new Document();
  offered.contents = Object.assign(new YAMLSeq(), {
    items: rules.map((rule) => ruleNode(document, rule)),
  });
  const lines = offered.toString(STYLE).trimEnd().split('\n');
  const lead =
    'These ran only because of observe mode. Add what is wanted to allow before you enforce.';
  return [lead, ...lines].map((line) => ` ${line}`).join('\n');
}

/**
 * The policy as YAML, with `allow` narrowed to `usage`. `ruleOfTest` has the new name, by the test's
 * index, of a rule that a test names.
 */
export function writeSuggestion(
  current: ReadPolicy,
  usage: Usage,
  ruleOfTest: ReadonlyMap<number, string> = new Map(),
): string {
  const document = editable(current);
  const rules = current.policy.document.allow ?? [];
  const names = new Set(rules.flatMap(({ name }) => name ?? []));
  const credits = usage.credits();
  const old = document.get('allow', true);

  const allow = new YAMLSeq();
  allow.items = rules.flatMap((rule, index) => {
    const used = credits.get(index);
    const nodes = (used ? narrow(rule, used, names) : []).map((one) => ruleNode(document, one));
    if (isSeq(old)) copyComments(old.items[index], nodes[0]);
    return nodes;
  });
  // The library keeps the comment above the first rule with the list.
  if (credits.has(0)) copyComments(old, allow);
  document.set('allow', allow);

  for (const [index, rule] of ruleOfTest) {
    const tests = document.get('tests', true);
    if (isSeq(tests) && !isAlias(tests.items[index])) tests.setIn([index, 'rule'], rule);
  }
  const observed = current.policy.observes ? credits.get(NO_RULE) : undefined;
  if (observed) {
    const offered = offer(document, narrow({ name: 'observed' }, observed, names));
    document.comment = document.comment ? `${document.comment}\n\n${offered}` : offered;
  }
  return document.toString(STYLE);
}
