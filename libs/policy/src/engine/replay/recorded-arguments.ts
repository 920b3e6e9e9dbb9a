import { REDACTED } from '#libs/detectors';
import { isObject } from '#libs/base/json';
import { MORE, UNKNOWN } from '#libs/policy';

/** The marks that `redactArguments` leaves. */
const CUT_TEXT = /… \[\d+ characters\]$/;
const CUT_LIST = /^\[\d+ more\]$/;
const NUMBER_AS_TEXT = /^-?(\d{16,40}|Infinity)$/;

export interface ArgumentsWithGaps {
  readonly value: unknown;
  /** More than secrets is missing. */
  readonly cut: boolean;
}

/** For arguments that the log says are not exact: each mark becomes a gap. */
export function findGaps(recorded: unknown): ArgumentsWithGaps {
  let cut = false;
  const marks = (pattern: RegExp, value: unknown): boolean => {
    const found = typeof value === 'string' && pattern.test(value.slice(-50));
    cut ||= found;
    return found;
  };
  const altered = (text: string): boolean => marks(CUT_TEXT, text) || text.includes(REDACTED);

  const visit = (value: unknown): unknown => {
    if (typeof value === 'string')
      return altered(value) || NUMBER_AS_TEXT.test(value) ? UNKNOWN : value;
    if (Array.isArray(value))
      return marks(CUT_LIST, value.at(-1))
        ? [...value.slice(0, -1).map(visit), MORE]
        : value.map(visit);
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) =>
        (key === '…' && marks(CUT_LIST, item)) || altered(key) ? [MORE, true] : [key, visit(item)],
      ),
    );
  };
  const value = visit(recorded);
  return { value, cut };
}
