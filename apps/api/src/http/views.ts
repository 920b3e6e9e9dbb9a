import type { z } from 'zod';

type WithDates<View> = {
  readonly [Field in keyof View]: View[Field] | (string extends View[Field] ? Date : never);
};

/** The fields of `row` that the schema names, and no others, with dates in ISO 8601. */
export function pick<Schema extends z.ZodObject>(
  schema: Schema,
  row: WithDates<z.infer<Schema>>,
): z.infer<Schema> {
  const fields = Object.keys(schema.shape).map((name) => {
    const value: unknown = row[name];
    return [name, value instanceof Date ? value.toISOString() : value];
  });
  return Object.fromEntries(fields) as z.infer<Schema>;
}
