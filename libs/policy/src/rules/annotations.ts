import { z } from 'zod';
import { isObject } from '#libs/base/json';

export const annotationsSchema = z.strictObject({
  readOnly: z.boolean().describe('The tool changes nothing.'),
  destructive: z.boolean().describe('The tool may delete or overwrite.'),
  idempotent: z.boolean().describe('Repeating a call has no further effect.'),
  openWorld: z.boolean().describe('The tool reaches outside its own system.'),
});

export type Annotations = Readonly<z.infer<typeof annotationsSchema>>;

/** A tool's hints, then an admin's overrides. What neither says takes the riskier value. */
export function resolveAnnotations(
  hints: unknown,
  overrides: Partial<Annotations> = {},
): Annotations {
  const declared = isObject(hints) ? hints : {};
  const readOnly = overrides.readOnly ?? (declared.readOnlyHint === true && !overrides.destructive);
  // Beside readOnlyHint, destructiveHint means nothing, so it cannot outlive an override of it.
  const declaredHarmless = declared.destructiveHint === false && declared.readOnlyHint !== true;
  return {
    readOnly,
    destructive: !readOnly && (overrides.destructive ?? !declaredHarmless),
    idempotent: overrides.idempotent ?? declared.idempotentHint === true,
    openWorld: overrides.openWorld ?? declared.openWorldHint !== false,
  };
}
