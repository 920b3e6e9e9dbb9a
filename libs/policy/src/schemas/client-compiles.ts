import { isObject, type JsonObject } from '#libs/base/json';
import { sizeFault } from './compile-schema.js';
import { draftOf, type Draft } from './dialects.js';
import { typesOf } from './common-mistakes.js';
import { References } from './references.js';

/** Ajv compiles a reference within the schema that holds it, until the stack ends. */
const MAX_DEPTH = 100;
const DIALECT = /^https?:\/\/json-schema\.org\/(draft-0[67]|draft\/20(19-09|20-12))\/schema#?$/;
const PLAIN_ID = /^(https?:\/\/)?[\w-][\w./-]*$/;
const PLAIN_POINTER = /^#(\/([\w$.~:@<>[\] -]|%[2-7][\da-f])+)*$/i;

const NUMBER =
  /^((min|max)(imum|Length|Items|Properties|Contains)|exclusiveM(in|ax)imum|multipleOf)$/;
const ONE_SCHEMA =
  /^((additional|unevaluated)(Properties|Items)|propertyNames|contains|not|if|then|else)$/;
const LIST_OF_SCHEMAS = /^(allOf|anyOf|oneOf|prefixItems)$/;
/** Ajv rejects these, always or by what stands around them. */
const UNSUPPORTED =
  /^(id|\$async|\$(dynamic|recursive)(Ref|Anchor)|format(Exclusive)?M(in|ax)imum)$/;

const isNames = (value: unknown): boolean =>
  Array.isArray(value) && value.every((name) => typeof name === 'string');

function isPattern(source: unknown): boolean {
  try {
    return typeof source === 'string' && Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

/** A client keeps these names for all of its tools together, so they can clash with another tool's. */
const namesASchema = (value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  Object.entries(value).some(([key, member]) =>
    typeof member === 'string' ? /^\$(id|anchor|dynamicAnchor)$/.test(key) : namesASchema(member),
  );

class Check {
  private readonly seen = new Set<JsonObject>();
  private readonly draft: Draft;
  private readonly references: References;

  constructor(root: JsonObject) {
    this.draft = draftOf(root.$schema);
    this.references = new References(root, this.draft);
  }

  isSchema(value: unknown, depth: number): boolean {
    if (!isObject(value)) return typeof value === 'boolean';
    if (this.seen.has(value)) return true;
    this.seen.add(value);
    return (
      depth <= MAX_DEPTH && Object.keys(value).every((key) => this.isKeyword(value, key, depth))
    );
  }

  private isKeyword(schema: JsonObject, keyword: string, depth: number): boolean {
    const value = schema[keyword];
    const isSchema = (inner: unknown): boolean => this.isSchema(inner, depth + 1);
    const hasOnly = (test: (member: unknown) => boolean): boolean =>
      isObject(value) && Object.values(value).every(test);

    if (NUMBER.test(keyword)) return typeof value === 'number';
    if (ONE_SCHEMA.test(keyword)) return isSchema(value);
    if (LIST_OF_SCHEMAS.test(keyword)) return Array.isArray(value) && value.every(isSchema);
    switch (keyword) {
      case '$ref':
        return this.leadsToKeywords(schema) && isSchema(this.references.resolve(schema));
      case 'type':
        return typesOf(schema) !== undefined;
      case 'nullable':
        return value === true
          ? 'type' in schema
          : value === false && typesOf(schema)?.includes('null') === false;
      case 'enum':
        return Array.isArray(value) && value.length > 0;
      case 'required':
        return isNames(value);
      case 'pattern':
        return isPattern(value);
      case '$id':
      case 'format':
        return typeof value === 'string' && !(value in Object.prototype);
      case 'uniqueItems':
        return typeof value === 'boolean';
      case 'items':
        return Array.isArray(value) ? this.draft < 2020 && value.every(isSchema) : isSchema(value);
      case 'properties':
      case 'dependentSchemas':
        return hasOnly(isSchema);
      case 'patternProperties':
        return hasOnly(isSchema) && Object.keys(value as JsonObject).every(isPattern);
      case 'dependentRequired':
        return hasOnly(isNames);
      case 'dependencies':
        return hasOnly((member) => isNames(member) || isSchema(member));
      default:
        return !UNSUPPORTED.test(keyword);
    }
  }

  /** References that lead only to each other never end. */
  private leadsToKeywords(start: JsonObject): boolean {
    let schema: unknown = start;
    for (let hops = 0; isObject(schema) && '$ref' in schema; hops++) {
      const { $ref } = schema;
      if (hops > 8 || typeof $ref !== 'string' || !PLAIN_POINTER.test($ref)) return false;
      schema = this.references.resolve(schema);
    }
    return true;
  }
}

/**
 * Whether the official clients can compile a schema, which they do with ajv. This takes one pass
 * and compiles nothing, so it says no where it is in doubt.
 */
export function clientCompiles(schema: unknown): boolean {
  if (!isObject(schema) || sizeFault(schema) !== undefined) return false;
  const { $id = 'none', ...rest } = schema;
  const { $schema } = schema;
  return (
    ($schema === undefined || (typeof $schema === 'string' && DIALECT.test($schema))) &&
    typeof $id === 'string' &&
    PLAIN_ID.test($id) &&
    !($id in Object.prototype) &&
    !namesASchema(rest) &&
    new Check(schema).isSchema(schema, 0)
  );
}
