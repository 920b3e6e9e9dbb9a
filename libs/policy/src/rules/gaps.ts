import { isObject } from '#libs/base/json';

/** Stands for a value that the audit log did not keep. */
export const UNKNOWN = Symbol('unknown');
/** As an array's last element or as an object's key, it says that there were more. */
export const MORE = Symbol('more');

/**
 * How to judge a call that is known only in part. What the gaps leave open goes for the caller at
 * `best` and against it at `worst`, so where the two agree, the gaps did not matter.
 */
export interface Gaps {
  readonly assume: 'best' | 'worst';
  /** In place of the call's text, with `UNKNOWN` and `MORE` in it. */
  readonly arguments?: unknown;
  /** Called whenever the assumption is used. If it never is, the other would give the same. */
  readonly onAssumed?: () => void;
}

export const isGap = (value: unknown): boolean => value === UNKNOWN || value === MORE;

/** `value` without what is unknown on the way along `steps`, such as `files`, `[]` and `path`. */
export function knownAlong(
  value: unknown,
  [step, ...rest]: readonly string[],
  onGap: () => void,
): unknown {
  const gap = (): symbol => {
    onGap();
    return UNKNOWN;
  };
  if (isGap(value)) return gap();
  if (step === '[]' && Array.isArray(value))
    return value.map((item) => knownAlong(item, rest, onGap)).filter((item) => !isGap(item));
  if (step === undefined || !isObject(value)) return value;
  if (!Object.hasOwn(value, step)) return MORE in value ? gap() : value;
  const inner = knownAlong(value[step], rest, onGap);
  return isGap(inner) ? inner : { ...value, [step]: inner };
}
