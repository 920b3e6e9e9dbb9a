import { exactValue, isObject, type JsonObject } from '#libs/base/json';
import type { KnownSecrets } from './known-secrets.js';
import { COST_OF_A_VALUE, Costs, MAX_STRING, MAX_TOTAL, shareOf } from './size-budget.js';
import { REDACTED, redactText } from './secret-patterns.js';
import { isSensitiveName } from './sensitive-name.js';

export interface RecordedArguments {
  readonly value: unknown;
  /** Nothing was redacted, cut or respelt. */
  readonly exact: boolean;
}

/** Text past a cut is searched too, so that the start of a secret is not left behind. */
const OVERLAP = 1024;
const SEARCHED = MAX_STRING + OVERLAP;

/** As in {"name": "DB_PASSWORD", "value": "…"}. */
export function labelsSecret({ name, key }: JsonObject): boolean {
  const label = name ?? key;
  return typeof label === 'string' && isSensitiveName(label);
}

/** The arguments as the audit log keeps them: without secrets, and bounded in size. */
export function redactArguments(
  json: string,
  known: KnownSecrets,
  parsed = exactValue(json),
  inputSchema?: JsonObject,
): RecordedArguments {
  const costs = new Costs();
  let room = MAX_TOTAL;
  let exact = true;
  const altered = <T>(value: T): T => {
    exact = false;
    return value;
  };

  const keepText = (text: string): string => {
    const length = Math.max(0, Math.min(MAX_STRING, room));
    const withoutKnown = known.fromText(text);
    const searched = redactText(withoutKnown.slice(0, SEARCHED));
    // The overlap may itself end within a secret, and redaction may have moved it before the cut.
    const clean = withoutKnown.length > SEARCHED ? searched.slice(0, -OVERLAP) : searched;
    // Text that grows by redaction takes no room that was counted on for other fields.
    room -= Math.min(text.length, clean.length, length);
    if (Math.max(text.length, withoutKnown.length) > length)
      return altered(`${clean.slice(0, length)}… [${text.length} characters]`);
    return clean === text ? text : altered(clean);
  };

  const keepItems = (items: readonly unknown[]): unknown[] => {
    const kept: unknown[] = [];
    for (const item of items) {
      if (room <= 0) return altered([...kept, `[${items.length - kept.length} more]`]);
      kept.push(keep(item));
    }
    return kept;
  };

  // The caller chooses the order of fields, and must not thereby choose what the log leaves out.
  const keepFields = (object: JsonObject, declared: JsonObject): JsonObject => {
    const keys = Object.keys(object);
    const fits = costs.of(object) <= room + COST_OF_A_VALUE;
    const claims = fits ? keys : costs.inOrderOfClaim(object, keys, declared);
    const declaredCount = fits ? 0 : claims.filter((key) => Object.hasOwn(declared, key)).length;
    const labelled = labelsSecret(object);
    const kept = new Map<string, [string, unknown]>();
    for (const key of claims) {
      if (room <= 0) break;
      // Against a declared field, all the others together have one claim.
      const rivals =
        kept.size < declaredCount ? Math.min(declaredCount + 1, claims.length) : claims.length;
      const reserved = fits ? 0 : room - shareOf(room, rivals - kept.size);
      const field = object[key];
      const secret =
        (isSensitiveName(key) || (labelled && key === 'value')) &&
        typeof field !== 'boolean' &&
        field !== null;
      room -= reserved;
      kept.set(key, [keepText(key), secret ? altered(REDACTED) : keep(field)]);
      room += reserved;
    }
    const fields = keys
      .filter((key) => kept.has(key))
      .map((key) => kept.get(key) as [string, unknown]);
    if (kept.size < keys.length) fields.push(altered(['…', `[${keys.length - kept.size} more]`]));
    return Object.fromEntries(fields);
  };

  const keep = (value: unknown, declared?: unknown): unknown => {
    room -= COST_OF_A_VALUE;
    if (typeof value === 'string') return keepText(value);
    // As text, so that the digits survive every reader of the log.
    if (typeof value === 'bigint' || value === Infinity || value === -Infinity)
      return altered(known.fromText(String(value)));
    if (typeof value === 'number' && known.fromText(String(value)) === REDACTED)
      return altered(REDACTED);
    if (Array.isArray(value)) return keepItems(value);
    return isObject(value) ? keepFields(value, isObject(declared) ? declared : {}) : value;
  };

  const value = keep(parsed, inputSchema?.properties);
  return { value, exact };
}
