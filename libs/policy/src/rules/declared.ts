import { isObject, type JsonObject } from '#libs/base/json';

/** The step from a list to any of its elements. */
export const ELEMENT = '[]';

const BRANCHES = ['allOf', 'anyOf', 'oneOf'];
const NOT_FOLLOWED = ['$ref', 'then', 'else', 'patternProperties', 'prefixItems'];

const branchesOf = (schema: JsonObject): unknown[] => BRANCHES.flatMap((key) => schema[key] ?? []);

const withBranches = (schema: unknown): JsonObject[] =>
  isObject(schema) ? [schema, ...branchesOf(schema).flatMap(withBranches)] : [{}];

const mayHaveMore = (schema: JsonObject): boolean =>
  NOT_FOLLOWED.some((key) => key in schema) ||
  (isObject(schema.additionalProperties) && Object.keys(schema.additionalProperties).length > 0);

/** What the schemas of several tools, taken together, say of one place in the arguments. */
export class Declared {
  /** The JSON types that it may have, if every schema says. An integer is a `number`. */
  readonly types: ReadonlySet<unknown> | undefined;
  private readonly members = new Map<string, unknown[]>();
  private readonly inner = new Map<string, Declared>();
  private readonly isOpen: boolean;
  private readonly listsMembers: boolean;

  constructor(schemas: readonly unknown[], isWithinOpen = false) {
    const all = schemas.flatMap(withBranches);
    this.isOpen = isWithinOpen || all.some(mayHaveMore);
    // One tool that lists nothing must not hide a misspelling in a rule for many.
    this.listsMembers = all.some(
      ({ properties, additionalProperties }) =>
        isObject(properties) || additionalProperties === false,
    );
    const types = all
      .filter((schema) => schema.type !== undefined || branchesOf(schema).length === 0)
      .flatMap(({ type }) => type)
      .map((type) => (type === 'integer' ? 'number' : type));
    this.types = this.isOpen || types.includes(undefined) ? undefined : new Set(types);

    for (const { properties, items } of all) {
      const members = Object.entries(isObject(properties) ? properties : {});
      if (items !== undefined) members.push([ELEMENT, items]);
      for (const [name, schema] of members) {
        const known = this.members.get(name);
        if (known) known.push(schema);
        else this.members.set(name, [schema]);
      }
    }
  }

  /** Undefined only where the schemas list what they have, and a step is not among it. */
  at([step, ...rest]: readonly string[]): Declared | undefined {
    if (step === undefined) return this;
    const schemas = this.members.get(step);
    if (!schemas) return this.listsMembers && !this.isOpen && step !== ELEMENT ? undefined : ANY;
    const inner = this.inner.get(step) ?? new Declared(schemas, this.isOpen);
    this.inner.set(step, inner);
    return inner.at(rest);
  }
}

const ANY: Declared = new Declared([], true);
