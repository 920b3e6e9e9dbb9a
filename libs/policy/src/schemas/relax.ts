import type { JsonObject } from '#libs/base/json';

export type Keywords = Record<string, unknown>;

/** One schema within the whole, as it will be compiled. */
export interface Part {
  readonly pointer: string;
  /** What stands for it in the schemas that use it. */
  readonly schema: JsonObject;
  /** Its keywords, which are `schema` itself or lie within it. */
  readonly keywords: Keywords;
  readonly skipped: Set<string>;
  readonly usedBy: { readonly part: Part; readonly keyword: string }[];
}

export interface Gaps {
  /** They accept values that the server may take for a mismatch. */
  readonly loose: Set<Part>;
  /** They may declare properties or items that could not be read. */
  readonly incomplete: Set<Part>;
}

/** These apply a schema to the value itself, and not to a member of it. */
export const IN_PLACE =
  /^(\$(dynamic|recursive)?[rR]ef|allOf|anyOf|oneOf|not|if|then|else|dependentSchemas|dependencies)$/;

export function addToAllOf(keywords: Keywords, schema: JsonObject): void {
  ((keywords.allOf ??= []) as unknown[]).push(schema);
}

/** The references that lead back to themselves without going into the value, and so would never end. */
export function referencesInLoops(targets: Iterable<Part>): Part[] {
  const found: Part[] = [];
  // Tarjan's search for strongly connected components.
  const stack: Part[] = [];
  const depths = new Map<Part, number>();
  const visit = (part: Part): number => {
    const seen = depths.get(part);
    if (seen !== undefined) return seen;
    const depth = stack.push(part) - 1;
    depths.set(part, depth);
    let reached = depth;
    for (const user of part.usedBy)
      if (IN_PLACE.test(user.keyword)) reached = Math.min(reached, visit(user.part));
    if (reached < depth) return reached;
    const component = stack.splice(depth);
    for (const member of component) {
      depths.set(member, Infinity);
      if (component.length > 1 && member.keywords.$ref) found.push(member);
    }
    return Infinity;
  };
  for (const target of targets) visit(target);
  return found;
}

/**
 * Under some keywords, a schema that accepts more makes the whole accept less. Those are weakened
 * just enough that a gap never refuses a value.
 */
export function relaxAround(
  { loose, incomplete }: Gaps,
  note: (part: Part, keyword: string, reason: string) => void,
): void {
  const remove = (part: Part, keyword: string, reason: string): unknown => {
    const value = part.keywords[keyword];
    if (value === undefined) return undefined;
    Reflect.deleteProperty(part.keywords, keyword);
    loose.add(part);
    note(part, keyword, reason);
    return value;
  };

  for (const part of incomplete) {
    for (const keyword of ['unevaluatedProperties', 'unevaluatedItems'])
      remove(part, keyword, 'what the schema declares could not all be read');
    for (const user of part.usedBy) if (IN_PLACE.test(user.keyword)) incomplete.add(user.part);
  }

  const inexact = 'it depends on a schema that is not checked exactly';
  for (const { usedBy } of loose) {
    for (const { part, keyword } of usedBy) {
      loose.add(part);
      if (keyword === 'not') remove(part, 'not', inexact);
      if (keyword === 'contains') remove(part, 'maxContains', inexact);
      if (keyword === 'oneOf') {
        const anyOf = remove(part, 'oneOf', `a value may fit several of its forms, as ${inexact}`);
        if (anyOf) addToAllOf(part.keywords, { anyOf });
      }
      if (keyword === 'if') {
        const condition = remove(part, 'if', `a value may fit either branch, as ${inexact}`);
        const { then = true, else: otherwise = true } = part.keywords;
        delete part.keywords.then;
        delete part.keywords.else;
        if (condition)
          addToAllOf(part.keywords, { anyOf: [{ allOf: [condition, then] }, otherwise] });
      }
    }
  }
}
