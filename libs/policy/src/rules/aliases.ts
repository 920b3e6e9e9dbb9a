import { isAlias, isCollection, isNode, isPair, isScalar, type Document } from 'yaml';

/** What a document would come to with its aliases expanded, found without expanding them. */
export function measureExpansion(document: Document): { size: number; aliases: number } {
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
