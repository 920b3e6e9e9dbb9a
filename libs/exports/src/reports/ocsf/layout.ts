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

export const isTimeField = (name: string): boolean => /[a-z](At|Until)$/.test(name);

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

/** The different shapes among these schemas, by name. All objects merge into one. */
function shapesOf(schemas: readonly Schema[], isTime = false): Map<string, Shape> {
  const shapes = new Map<string, Shape>();
  const objects: Fields[] = [];
  const elements: Schema[] = [];
  for (const schema of schemas.flatMap(alternativesOf)) {
    const def = defOf(schema);
    if (def.type === 'object') objects.push(def.shape);
    else if (def.type === 'array') elements.push(def.element);
    else if (def.type === 'tuple') elements.push(...def.items);
    else {
      const kind = scalarKindOf(schema);
      shapes.set(kind, { kind: kind === 'text' && isTime ? 'time' : kind });
    }
  }
  if (objects.length > 0) shapes.set('object', { kind: 'object', fields: layoutOf(objects) });
  if (elements.length > 0)
    for (const [name, of] of shapesOf(elements)) shapes.set(`${name}_list`, { kind: 'list', of });
  return shapes;
}

/**
 * Gives each path of these objects one type. A field that has several gets a key for each, such as
 * `server_text` and `server_object`. None keeps the plain name, since an index may already hold
 * that as either. So a new type of event can end the use of a path, but never change its type.
 */
export function layoutOf(objects: readonly Fields[]): Layout {
  const names = new Set(objects.flatMap((fields) => Object.keys(fields)));
  return new Map(
    [...names].map((name) => {
      const schemas = objects.flatMap((fields) => fields[name] ?? []);
      const shapes = [...shapesOf(schemas, isTimeField(name))];
      const keyOf = (suffix: string): string => (shapes.length > 1 ? `${name}_${suffix}` : name);
      return [name, shapes.map(([suffix, shape]) => ({ key: keyOf(suffix), shape }))];
    }),
  );
}
