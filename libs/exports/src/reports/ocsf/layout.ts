import type { z } from 'zod';

/** The one type of a path. `json` and `time` are texts too, but an index maps a time as a date. */
export type Shape =
  | { readonly kind: 'text' | 'json' | 'time' | 'number' | 'flag' }
  | { readonly kind: 'object'; readonly fields: Layout }
  | { readonly kind: 'list'; readonly of: Shape };

/** Where a field goes, for each type that some event gives it. */
export type Layout = ReadonlyMap<string, readonly { key: string; shape: Shape }[]>;

type Schema = z.core.$ZodType;
type Fields = Readonly<Record<string, Schema>>;

const defOf = (schema: Schema): z.core.$ZodTypes['_zod']['def'] =>
  (schema as z.core.$ZodTypes)._zod.def;

export const isTimeField = (name: string): boolean =>
  /[a-z](At|From|Until)$|^(from|to)$/.test(name);

function alternativesOf(schema: Schema): Schema[] {
  const def = defOf(schema);
  if ('innerType' in def) return alternativesOf(def.innerType);
  if (def.type === 'union') return def.options.flatMap(alternativesOf);
  return def.type === 'null' ? [] : [schema];
}

function scalarKindOf(schema: Schema): 'text' | 'json' | 'number' | 'flag' {
  const def = defOf(schema);
  const [constant] = schema._zod.values ?? [];
  const type = def.type === 'literal' || def.type === 'enum' ? typeof constant : def.type;
  if (type === 'string') return 'text';
  if (type === 'number') return 'number';
  // Whatever else has keys or types that the schema leaves open.
  return type === 'boolean' ? 'flag' : 'json';
}

/** The different shapes among these schemas, by name and in their order. All objects merge into one. */
function shapesOf(schemas: readonly Schema[], isTime = false): Map<string, Shape> {
  const alternatives = schemas.flatMap(alternativesOf);
  const defs = alternatives.map(defOf);
  const objects = defs.flatMap((def) => (def.type === 'object' ? [def.shape] : []));
  const elements = defs.flatMap((def) => {
    if (def.type === 'array') return def.element;
    return def.type === 'tuple' ? def.items : [];
  });
  const shapes = new Map<string, Shape>();
  for (const schema of alternatives) {
    const { type } = defOf(schema);
    if (type === 'object') {
      if (!shapes.has(type)) shapes.set(type, { kind: type, fields: layoutOf(objects) });
    } else if (type === 'array' || type === 'tuple') {
      for (const [name, of] of shapesOf(elements)) shapes.set(`${name}_list`, { kind: 'list', of });
    } else {
      const kind = scalarKindOf(schema);
      shapes.set(kind, { kind: kind === 'text' && isTime ? 'time' : kind });
    }
  }
  return shapes;
}

/**
 * Gives each path of these objects one type. A field keeps its name for the first type that it has,
 * and each further type gets a key of its own, such as `server_object`.
 */
export function layoutOf(objects: readonly Fields[]): Layout {
  const names = new Set(objects.flatMap((fields) => Object.keys(fields)));
  return new Map(
    [...names].map((name) => {
      const schemas = objects.flatMap((fields) => fields[name] ?? []);
      const shapes = [...shapesOf(schemas, isTimeField(name))];
      const keyOf = (suffix: string, at: number): string => (at > 0 ? `${name}_${suffix}` : name);
      return [name, shapes.map(([suffix, shape], at) => ({ key: keyOf(suffix, at), shape }))];
    }),
  );
}
