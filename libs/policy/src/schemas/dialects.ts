/** The drafts of JSON Schema, numbered so that a later one is greater. */
export type Draft = 3 | 4 | 6 | 7 | 2019 | 2020;

const DRAFTS = new Map<string, Draft>([
  ['draft-03', 3],
  ['draft-04', 4],
  ['draft-06', 6],
  ['draft-07', 7],
  ['draft/2019-09', 2019],
]);

/** The draft that a `$schema` names. MCP reads a schema without one as 2020-12, and so is an unknown one. */
export function draftOf(declared: unknown): Draft {
  const name = /^https?:\/\/json-schema\.org\/(.+)\/schema#?$/.exec(
    typeof declared === 'string' ? declared : '',
  )?.[1];
  return DRAFTS.get(name ?? '') ?? 2020;
}

const INTRODUCED = new Map<string, Draft>([
  ['if', 7],
  ['then', 7],
  ['else', 7],
  ['$recursiveRef', 2019],
  ['dependentRequired', 2019],
  ['dependentSchemas', 2019],
  ['minContains', 2019],
  ['maxContains', 2019],
  ['unevaluatedItems', 2019],
  ['unevaluatedProperties', 2019],
  ['$dynamicRef', 2020],
  ['prefixItems', 2020],
]);

/** A server that validates by an earlier draft ignores the keywords of later ones. */
export const hasKeyword = (draft: Draft, keyword: string): boolean =>
  draft >= (INTRODUCED.get(keyword) ?? 0);
