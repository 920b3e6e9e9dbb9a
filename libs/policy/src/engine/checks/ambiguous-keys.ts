import { Shape } from '#libs/detectors';
import { clip, findCaseVariant, isObject, type JsonObject } from '#libs/base/json';
import {
  argumentsOf,
  objecting,
  PASS,
  stateless,
  type CheckInput,
  type Judgement,
} from '../check.js';

function prepare({ pin, call }: CheckInput): Judgement {
  const variant = pin && findMiscasedArgument(argumentsOf(call), pin.inputSchema);
  if (!variant) return PASS;
  const reason = `the argument "${clip(variant.key)}" differs from "${clip(variant.resembles)}" only by case; use the declared spelling`;
  return objecting({ code: 'schema_mismatch', reason });
}

/** A server that ignores case would take `Path` for the `path` that the policy judged. */
export const ambiguousKeys = stateless({
  id: 'spelling',
  appliesTo: ['call'],
  codes: ['schema_mismatch'],
  prepare,
  recall: (input, { passed }) => (passed ? PASS : prepare(input)),
});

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
