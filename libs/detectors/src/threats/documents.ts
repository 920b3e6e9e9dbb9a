import { isObject, type JsonObject } from '#libs/base/json';
import { Shape } from './schema-shape.js';
import { wordsOf } from '../words.js';

/**
 * Tells the body of a file or document from a value that a server acts on. Only the pinned schema
 * and the names that it declares decide, never the value, which the caller could dress up.
 */

const DOCUMENT =
  /(?:^| )(?:contents?|body|markdown|html|patch(?:es)?|diff|document|comment|replacement|commit message|(?:old|new|file|insert|replace|original|updated) (?:text|str|string|source|code|lines))$/;
/** A `text` may as well be typed into a page, and `code` be run, so the schema must say more. */
const MAYBE_DOCUMENT = /(?:^| )(?:text|data|message|description|notes?|observations?|lines|code)$/;
const DESCRIBES_DOCUMENT = /\b(?:contents?|body|markdown|document|file|commit|comment)\b/i;
const FILE = /(?:^| )(?:path|file|file ?name|filepath)$/;
const TITLE = /(?:^| )(?:title|subject|summary)$/;
/** Where the words that say what a value is give way to what it is for: "Local path | of the file". */
const END_OF_HEAD = /[.,:;(\n]|\b(?:of|to|for|in|into|at|from|with|that|which)\b/i;
const NAMES_ACTION = /\b(?:paths?|ur[il]s?|(?:file)?names?|location|commands?|prompt|query)\b/i;
const DESCRIBES_ACTION =
  /\b(?:to (?:execute|run|evaluate|type)|(?:be|is) (?:executed|run|evaluated|typed)|(?:that|which) runs)\b/i;

const PATCH = /(?:^| )(?:patch(?:es)?|diff)$/;
/** The lines of a patch that name files, in Git's form and in that of coding agents. Only `\n` ends one. */
const PATCH_HEADER =
  /^[ \t]*(?:--- |\+\+\+ |\*\*\* |diff |Index: |(?:rename|copy) (?:from|to) )[^\n]*/gm;

const describesAction = (description: string): boolean =>
  NAMES_ACTION.test(description.split(END_OF_HEAD, 1)[0] ?? '') ||
  DESCRIBES_ACTION.test(description);

function isDocument(name: string, owner: Shape): boolean {
  const words = wordsOf(name);
  const isSure = DOCUMENT.test(words);
  if (!isSure && !MAYBE_DOCUMENT.test(words)) return false;

  const { schemas } = owner.within(name);
  const descriptions = schemas.flatMap(({ description }) =>
    typeof description === 'string' ? [description] : [],
  );
  const isPrompt = owner.keys.has('role');
  const isHttpRequest = owner.keys.has('url') && owner.keys.has('method');
  const isAddress = schemas.some(({ format }) => /^[iu]r[il]|path/.test(String(format)));
  if (isPrompt || isHttpRequest || isAddress || descriptions.some(describesAction)) return false;
  const standsBeside = (kind: RegExp): boolean =>
    [...owner.keys].some((key) => kind.test(wordsOf(key)));
  return (
    isSure ||
    descriptions.some((description) => DESCRIBES_DOCUMENT.test(description)) ||
    standsBeside(FILE) ||
    (standsBeside(TITLE) && !words.endsWith('code'))
  );
}

/** Two copies of a value, each without what the other has. */
interface Split {
  readonly rest: unknown;
  readonly documents: unknown;
}

/** Once for each place in the schema, however many elements of a list stand there. */
const verdicts = new WeakMap<Shape, Map<string, boolean>>();

function isDocumentOf(owner: Shape, name: string): boolean {
  const known = verdicts.get(owner) ?? new Map<string, boolean>();
  verdicts.set(owner, known);
  if (!known.has(name)) known.set(name, isDocument(name, owner));
  return known.get(name) === true;
}

/** Undefined if the value holds no document. `name` is that of the argument, if this is its text. */
function split(value: unknown, shape: Shape, name?: string, isFreeForm = false): Split | undefined {
  if (typeof value === 'string') {
    if (name === undefined) return undefined;
    const headers = PATCH.test(wordsOf(name)) ? value.match(PATCH_HEADER) : null;
    return { rest: headers?.join('\n') ?? null, documents: value };
  }
  if (Array.isArray(value)) {
    const items = value as unknown[];
    const parts = items.map((item) => split(item, shape.within(undefined), name));
    if (!parts.some(Boolean)) return undefined;
    return {
      rest: parts.map((part, index) => (part ? part.rest : items[index])),
      documents: parts.map((part) => part?.documents),
    };
  }
  if (!isObject(value) || (shape.isUnknown && !isFreeForm)) return undefined;
  const parts = Object.entries(value).flatMap(([key, item]) => {
    // A name that the caller made up, as in a map of headers, says nothing.
    const counts = shape.keys.has(key)
      ? isDocumentOf(shape, key)
      : isFreeForm && isDocument(key, shape);
    const part = split(item, shape.within(key), counts ? key : undefined);
    return part ? [[key, part] as const] : [];
  });
  if (parts.length === 0) return undefined;
  return {
    rest: { ...value, ...Object.fromEntries(parts.map(([key, { rest }]) => [key, rest])) },
    documents: Object.fromEntries(parts.map(([key, { documents }]) => [key, documents])),
  };
}

/** The arguments without their documents, and those alone, as JSON in which each value keeps its path. */
export function splitDocuments(
  json: string,
  inputSchema: JsonObject,
): { rest: string; documents: string } | undefined {
  // A schema that names no argument leaves the name as all there is to go by.
  const parts = Shape.use(inputSchema, (shape) =>
    split(JSON.parse(json), shape, undefined, shape.keys.size === 0),
  );
  return parts && { rest: JSON.stringify(parts.rest), documents: JSON.stringify(parts.documents) };
}
