import { Shape } from '#libs/detectors';
import { clip, findCaseVariant, isObject, type JsonObject } from '#libs/base/json';
import type { Denied, PinnedTool } from './model.js';

/** A server that ignores case would take `Path` for the `path` that the policy judged. */
export function checkSpelling(
  tool: Pick<PinnedTool, 'inputSchema'> | undefined,
  args: unknown,
): Denied | undefined {
  const variant = tool && findMiscasedArgument(args, tool.inputSchema);
  if (!variant) return undefined;
  const reason = `the argument "${clip(variant.key)}" differs from "${clip(variant.resembles)}" only by case; use the declared spelling`;
  return { decision: 'deny', code: 'schema_mismatch', reason };
}

export function findMiscasedArgument(
  args: unknown,
  schema: JsonObject,
): ReturnType<typeof findCaseVariant> {
  const search = (value: unknown, shape: Shape): ReturnType<typeof findCaseVariant> => {
    let variant = isObject(value) ? findCaseVariant(Object.keys(value), shape.keys) : undefined;
    for (const [key, item] of Object.entries(value ?? {})) {
      if (variant) break;
      if (typeof item !== 'object') continue;
      const inner = shape.within(Array.isArray(value) ? undefined : key);
      if (!inner.isUnknown) variant = search(item, inner);
    }
    return variant;
  };
  return Shape.use(schema, (outermost) => search(args, outermost));
}
