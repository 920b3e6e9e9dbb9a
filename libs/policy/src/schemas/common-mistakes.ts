import { isObject, type JsonObject } from '#libs/base/json';
import { canonical } from './equality.js';
import type { References } from './references.js';

const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];
/** Keeps the search for a default linear in the size of the schema. */
const MAX_COMBINED = 64;

/** Undefined unless `type` is one or more of JSON Schema's types. */
export function typesOf({ type }: JsonObject): string[] | undefined {
  const names: unknown[] = Array.isArray(type) ? type : [type];
  const known = TYPES.filter((name) => names.includes(name));
  return known.length > 0 && known.length === new Set(names).size ? known : undefined;
}

function hasType(value: unknown, types: readonly string[] | undefined): boolean {
  const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  return !types || types.includes(type) || (types.includes('integer') && Number.isInteger(value));
}

/** As in `{type: "array", enum: ["a", "b"]}`, which no value could fit. */
export function hasImpossibleEnum(schema: JsonObject): boolean {
  const types = typesOf(schema);
  return Array.isArray(schema.enum) && !schema.enum.some((value) => hasType(value, types));
}

/** The values that a schema offers in one keyword, and would refuse in another. */
export function offeredValues(schema: JsonObject): unknown[] {
  const types = typesOf(schema);
  const listed = Array.isArray(schema.enum) ? (schema.enum as unknown[]) : undefined;
  const isListed = (value: unknown): boolean =>
    !listed || listed.map(canonical).includes(canonical(value));
  const offered = listed && hasImpossibleEnum(schema) ? [...listed] : [];
  if (schema.nullable === true || schema['x-nullable'] === true) offered.push(null);
  else if (types?.includes('null') && !isListed(null)) offered.push(null);
  if ('default' in schema && !(hasType(schema.default, types) && isListed(schema.default)))
    offered.push(schema.default);
  return offered;
}

/** Draft 4 and OpenAPI 3.0 make a bound exclusive with a flag beside it. */
export function withNumericBounds(schema: JsonObject): JsonObject {
  const result = { ...schema };
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[flag] === false) result[flag] = null;
    if (schema[flag] === true && typeof schema[bound] === 'number')
      [result[flag], result[bound]] = [schema[bound], null];
  }
  return result;
}

/** Draft 3 marks a required property on the property itself. */
export function markedRequired({ properties }: JsonObject): string[] {
  return Object.entries(isObject(properties) ? properties : {})
    .filter(([, property]) => isObject(property) && property.required === true)
    .map(([name]) => name);
}

/** Tells which required properties a server does without. */
export class Defaults {
  private readonly supplied = new Map<unknown, boolean>();

  constructor(private readonly references: References) {}

  /** Those of `names` for which none of these schemas, which describe one object, has a default. */
  stillRequired(names: readonly string[], schemas: readonly JsonObject[]): string[] {
    const declared = this.combined(schemas)
      .map(({ properties }) => properties)
      .filter(isObject);
    return names.filter(
      (name) => !declared.some((all) => Object.hasOwn(all, name) && this.isSupplied(all[name])),
    );
  }

  /** In OpenAPI, a `readOnly` property is required of responses only. */
  private isSupplied(property: unknown): boolean {
    const supplied =
      this.supplied.get(property) ??
      this.combined([property], ['allOf', 'anyOf', 'oneOf']).some(
        (schema) => 'default' in schema || schema.readOnly === true,
      );
    this.supplied.set(property, supplied);
    return supplied;
  }

  /** The schemas, and those that they are made of. */
  private combined(schemas: readonly unknown[], keywords = ['allOf']): JsonObject[] {
    const found = new Set(schemas.filter(isObject));
    for (const schema of found) {
      const parts = keywords.flatMap((keyword) =>
        Array.isArray(schema[keyword]) ? (schema[keyword] as unknown[]).slice(0, MAX_COMBINED) : [],
      );
      for (const part of [this.references.resolve(schema), ...parts].filter(isObject))
        if (found.size < MAX_COMBINED) found.add(part);
      if (found.size >= MAX_COMBINED) break;
    }
    return [...found];
  }
}
