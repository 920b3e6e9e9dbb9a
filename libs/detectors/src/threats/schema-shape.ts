import { unescape } from 'node:querystring';
import { isObject, type JsonObject } from '#libs/base/json';

const KEPT_SHAPES = 8;

/** The schemas that may describe one place in the arguments, taken together. */
export class Shape {
  readonly keys: ReadonlySet<string>;
  readonly schemas: readonly JsonObject[];
  private readonly inner = new Map<string | undefined, Shape>();

  private constructor(
    candidates: readonly unknown[],
    private readonly root: JsonObject,
  ) {
    const all = new Set(candidates.filter(isObject));
    // A set visits what is added while it is walked, and each schema only once.
    for (const schema of all) {
      const branches = [
        schema.allOf,
        schema.anyOf,
        schema.oneOf,
        schema.then,
        schema.else,
        valuesOf(schema.dependentSchemas),
        valuesOf(schema.dependencies),
        resolve(schema.$ref, root),
      ];
      for (const branch of branches.flat().filter(isObject)) all.add(branch);
    }
    this.schemas = [...all];
    const named = this.schemas.flatMap(({ properties, required }) =>
      [Object.keys(isObject(properties) ? properties : {}), required].flat(),
    );
    this.keys = new Set(named.filter((key) => typeof key === 'string'));
  }

  /** Lends the shape of a tool's arguments as a whole. */
  static use<Result>(schema: JsonObject, work: (outermost: Shape) => Result): Result {
    const outermost = outermostShapes.get(schema) ?? new Shape([schema], schema);
    outermostShapes.set(schema, outermost);
    try {
      return work(outermost);
    } finally {
      // Only a few at the top are kept: with a recursive schema, callers could grow them without end.
      if (outermost.inner.size > KEPT_SHAPES) outermost.inner.clear();
      for (const { inner } of outermost.inner.values()) if (inner.size > 0) inner.clear();
    }
  }

  get isUnknown(): boolean {
    return this.schemas.length === 0;
  }

  /** Elements and undeclared members share one shape, which errs towards refusing. */
  within(key: string | undefined): Shape {
    const declared = key !== undefined && this.keys.has(key) ? key : undefined;
    let shape = this.inner.get(declared);
    if (!shape) {
      const candidates = this.schemas.flatMap(
        ({ properties, items, prefixItems, additionalProperties, patternProperties }) =>
          declared !== undefined && isObject(properties) && Object.hasOwn(properties, declared)
            ? [properties[declared]]
            : [items, prefixItems, additionalProperties, valuesOf(patternProperties)].flat(),
      );
      this.inner.set(declared, (shape = new Shape(candidates, this.root)));
    }
    return shape;
  }
}

const outermostShapes = new WeakMap<JsonObject, Shape>();

const valuesOf = (value: unknown): unknown[] => (isObject(value) ? Object.values(value) : []);

function resolve(ref: unknown, root: JsonObject): unknown {
  if (typeof ref !== 'string' || !/^#(\/|$)/.test(ref)) return undefined;
  const steps = unescape(ref)
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  return steps.reduce<unknown>((owner, step) => (owner as JsonObject | undefined)?.[step], root);
}
