import { isObject, mapBetweenStrings } from '#libs/base/json';
import type { KnownSecrets } from './known-secrets.js';
import { labelsSecret, type RecordedArguments } from './redact-arguments.js';
import { KEY_HEADER, REDACTED, redactText } from './secret-patterns.js';
import { isSensitiveName } from './sensitive-name.js';

/** One word, with nothing in it that a shell or a query would act on. */
const INERT = /^(\\?["'])?(?:(?:Bearer|Basic) )?[\w+/=.~!@#%^*:-]+\1$/;
const BASE64_LINES = /[A-Za-z\d+/=]{12,}/g;
const REPEATED_MASKS = /\[redacted\](?:(?:\r?\n|\\n)\[redacted\])+/g;

function maskIfInert(secret: string): string {
  if (KEY_HEADER.test(secret))
    return secret.replace(BASE64_LINES, REDACTED).replace(REPEATED_MASKS, REDACTED);
  return INERT.test(secret) ? REDACTED : secret;
}

/** An agent could dress a command up as a secret, so within a text only what is inert is masked. */
export const maskText = (text: string, known: KnownSecrets): string =>
  redactText(known.fromText(text), maskIfInert);

function isRounded(number: string): boolean {
  const digits = number.replace(/e.*|\D/gi, '').replace(/^0+/, '');
  const value = Number(number);
  const isOutOfRange = !Number.isFinite(value) || (Math.abs(value) < 1e-300 && digits !== '');
  return isOutOfRange || (digits.length > 15 && String(value) !== number);
}

/** The arguments as an approver sees them: whole, in their own shape, and without secrets. */
export function maskArguments(json: string, known: KnownSecrets): RecordedArguments {
  const withDigits = mapBetweenStrings(json, (part) =>
    part.replace(/-?\d[\d.eE+-]*/g, (number) => (isRounded(number) ? `"${number}"` : number)),
  );
  let exact = withDigits === json;

  const show = (value: unknown, isSecret: boolean): unknown => {
    if (Array.isArray(value)) return value.map((item) => show(item, isSecret));
    if (isObject(value)) return showObject(value, isSecret);
    if (typeof value !== 'string' && typeof value !== 'number') return value;
    const shown = isSecret ? REDACTED : maskText(String(value), known);
    exact &&= shown === String(value);
    return shown === String(value) ? value : shown;
  };

  const showObject = (object: Readonly<Record<string, unknown>>, isSecret: boolean): unknown => {
    const isPair = labelsSecret(object);
    const taken = new Set(Object.keys(object));
    const fields = Object.entries(object).map(([key, field], index) => {
      let name = String(show(key, false));
      // Or one masked key would hide the value of another.
      while (name !== key && taken.has(name)) name += ` (${index})`;
      taken.add(name);
      return [
        name,
        show(field, isSecret || isSensitiveName(key) || (isPair && key === 'value')),
      ] as const;
    });
    return Object.fromEntries(fields);
  };

  const value = show(JSON.parse(withDigits), false);
  return { value, exact };
}
