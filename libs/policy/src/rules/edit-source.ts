import { isCollection, isMap, isNode, isScalar, type Node, type Pair, type YAMLMap } from 'yaml';
import { jsonEscape } from '#libs/base/text';

type Value = string | readonly string[];

/** What may follow an entry of a flow map on its line: a comma, and a comment of YAML or JSON. */
const REST_OF_LINE = /^[ \t]*(,?)[ \t]*(?:(?:#|\/\/).*|\/\*.*?\*\/[ \t]*)?(?=\n)/;

/** Valid in YAML and in JSON. A character that leaves no mark is escaped, so that a reader sees it. */
const quoted = (text: string): string =>
  JSON.stringify(text).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, jsonEscape);

/** Words and rates need no quotes in YAML. */
const plain = (text: string): string => (/^(?:[a-z]+|\d+\/\w+)$/.test(text) ? text : quoted(text));

const written = (value: Value, write: (text: string) => string): string =>
  typeof value === 'string' ? write(value) : `[${value.map(write).join(', ')}]`;

function flowValue([key, ...rest]: readonly string[], value: Value): string {
  return key === undefined
    ? written(value, quoted)
    : `{ ${quoted(key)}: ${flowValue(rest, value)} }`;
}

function blockLines(path: readonly string[], value: Value, indent: string): string {
  const keys = path.map((key, depth) => `\n${indent}${'  '.repeat(depth)}${plain(key)}:`);
  return `${keys.join('')} ${written(value, plain)}`;
}

const rangeOf = (node: unknown): readonly [number, number, number] =>
  (isNode(node) ? node.range : undefined) ?? [0, 0, 0];

/** Where the last value within it ends, before the comments that follow. */
function endOf(node: unknown): number {
  const last: unknown = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
  if (last === undefined) return rangeOf(node)[1];
  return isNode(last)
    ? endOf(last)
    : Math.max(endOf((last as Pair).key), endOf((last as Pair).value));
}

/**
 * Sets the value at a path of keys by changing as little of the text as it can, where writing
 * the document out anew would change its layout. `root` was parsed from `text`, whose lines end in LF.
 * It knows nothing of aliases and merges, so read the result to see that it means what it should.
 */
export function setInSource(
  text: string,
  root: YAMLMap,
  path: readonly string[],
  value: Value,
): string {
  const splice = (from: number, to: number, added: string): string =>
    text.slice(0, from) + added + text.slice(to);
  // A block scalar ends after its line break.
  const lineEnd = (at: number): number => `${text}\n`.indexOf('\n', at - 1);
  const before = (node: unknown): string => {
    const [start] = rangeOf(node);
    return text.slice(text.lastIndexOf('\n', start) + 1, start);
  };

  const [key = '', ...rest] = path;
  const pair = root.items.find((item) => isScalar(item.key) && item.key.value === key);
  if (pair && rest.length > 0 && isMap(pair.value))
    return setInSource(text, pair.value, rest, value);

  const indent = /^ */.exec(before(root.items[0]?.key))?.[0] ?? '';
  if (pair) {
    const old = pair.value as Node | null;
    const [from, to] = [rangeOf(old)[0], endOf(old)];
    if (root.flow) return splice(from, to, flowValue(rest, value));
    if (rest.length === 0) {
      // A list at its key's own indentation is valid only as a block.
      const more = isCollection(old) && before(old) === indent ? '  ' : '';
      return splice(from, to, more + written(value, plain));
    }
    // An empty section, which may be spelt `null`.
    const end = lineEnd(to);
    const heading = text.slice(0, from) + text.slice(to, end);
    return heading.trimEnd() + blockLines(rest, value, `${indent}  `) + text.slice(end);
  }

  if (!root.flow) {
    const end = lineEnd(endOf(root));
    return splice(end, end, blockLines(path, value, indent));
  }

  const entry = `${quoted(key)}: ${flowValue(rest, value)}`;
  const last = root.items.at(-1);
  if (!last) return splice(rangeOf(root)[0] + 1, rangeOf(root)[0] + 1, entry);
  const end = Math.max(endOf(last.key), endOf(last.value));
  const [tail, comma] = REST_OF_LINE.exec(text.slice(end)) ?? [];
  const margin = before(last.key);
  if (tail === undefined || margin.trim() !== '') return splice(end, end, `, ${entry}`);
  return splice(end, end + tail.length, `${comma ? '' : ','}${tail}\n${margin}${entry}${comma}`);
}
