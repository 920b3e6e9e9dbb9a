import { isAlias, isCollection, isNode, isPair, isScalar, visit, type Document } from 'yaml';
import { clip } from '#libs/base/json';
import { describeSize } from '#libs/base/units';

export type Path = readonly PropertyKey[];
export type LocatedFault = readonly [path: Path, message: string, offset?: number];

export const MAX_POLICY_BYTES = 2 ** 20;
const MAX_EXPANDED = 2 * MAX_POLICY_BYTES;
/** The library searches the document anew for each one. */
const MAX_ALIASES = 1000;

const QUOTE_IT = 'put the value in quotes';

/** In a policy's terms, for the mistakes that the parser's own words do not explain. */
function adviceFor(code: string, text: string, at: number): string | undefined {
  if (code === 'MULTIPLE_DOCS') return 'it must be one document, with no --- in the middle';
  if (code === 'TAG_RESOLVE_FAILED') return `YAML reads a leading ! as a tag; ${QUOTE_IT}`;
  if (code === 'BAD_ALIAS') return `YAML reads a leading * as an alias; ${QUOTE_IT}`;
  if (/^```/m.test(text)) return 'remove the ``` lines around it';
  if (text.slice(Math.max(0, at - 200), at + 200).includes('\u00a0'))
    return 'replace its no-break spaces with plain ones';
  return undefined;
}

export function syntaxFaults({ errors, warnings }: Document, text: string): LocatedFault[] {
  // After the first syntax error, the rest are mostly its echoes.
  return [...errors, ...warnings]
    .slice(0, 1)
    .map(({ code, message, pos: [at] }) => [
      [],
      `is not valid YAML or JSON: ${adviceFor(code, text, at) ?? clip(message)}`,
      at,
    ]);
}

/** What a document would come to with its aliases expanded, found without expanding them. */
function measureExpansion(document: Document): { size: number; aliases: number } {
  const anchors = new Map<string, { size: number }>();
  let aliases = 0;

  const sizeOf = (node: unknown): number => {
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (isAlias(node)) {
      aliases++;
      return anchors.get(node.source)?.size ?? 0;
    }
    // Until the node is measured, an alias of it can only be inside it, and so never ends.
    const measured = { size: Infinity };
    if (isNode(node) && node.anchor) anchors.set(node.anchor, measured);
    const items: unknown[] = isCollection(node) ? node.items : [];
    const own = isScalar(node) ? (node.source?.length ?? 0) + 1 : 1;
    measured.size = items.reduce<number>((sum, item) => sum + sizeOf(item), own);
    return measured.size;
  };

  const size = sizeOf(document.contents);
  return { size, aliases };
}

export function aliasFaults(document: Document): LocatedFault[] {
  const { size, aliases } = measureExpansion(document);
  if (aliases > MAX_ALIASES) return [[[], `is over the limit of ${MAX_ALIASES} aliases`]];
  return size > MAX_EXPANDED
    ? [[[], `is over the limit of ${describeSize(MAX_EXPANDED)} once its aliases are expanded`]]
    : [];
}

/** A repeated key would silently replace a section, and an alias could hide the repeat. */
export function keyFaults(document: Document): LocatedFault[] {
  const faults: LocatedFault[] = [];
  visit(document, {
    Scalar(_key, { tag, range }) {
      // `when: ! x` would silently lose its negation.
      if (tag === '!')
        faults.push([[], `has a leading ! that YAML would drop; ${QUOTE_IT}`, range?.[0]]);
    },
    Map(_key, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!isScalar(key)) {
          faults.push([
            [],
            'has a key that is not plain text',
            (isNode(key) ? key : map).range?.[0],
          ]);
          continue;
        }
        const name = String(key.value);
        if (seen.has(name)) faults.push([[name], 'is a duplicate key', key.range?.[0]]);
        seen.add(name);
      }
    },
  });
  return faults;
}
