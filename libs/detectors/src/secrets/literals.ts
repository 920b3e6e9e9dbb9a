import { isHumanPassword } from './human-passwords.js';
import { isGenerated, JUDGED } from './generated.js';
import type { SecretKind } from './names.js';
import { isWritten } from './randomness.js';
import { isExampleOrReference } from './references.js';
import type { Form } from './values.js';

const SHORTEST: Readonly<Record<Form, number>> = { setting: 6, quoted: 8, bare: 8, near: 12 };
/** A short text with symbols is more likely a lexer's token, unless it mixes small letters and capitals. */
const TOKEN = /^[A-Za-z\d]+$|.{12}|^(?=.*[a-z])(?=.*[A-Z])[\w!@#$%^&*+-]+$/;
/** Too short to be told by its letters alone. A name has its digits at the end, or reads as words. */
const SHORT_TOKEN = /^(?=.*\d.*[A-Za-z])[A-Za-z\d][\w-]{7,10}$/;
const isShortToken = (value: string): boolean =>
  SHORT_TOKEN.test(value) && !isWritten(value) && !/token|auth|key/i.test(value);
/** A call, an index or a member, in code that has too few words to be told by them. */
const EXPRESSION =
  /^(?:this|self|token|secret|password)[.<([]|^[a-z_]{2,}(?:\.[a-z_]{2,})+\(|^[\w$.:>-]{3,60}(?:[([]["']\w{3}|\(\))/i;

/** Whether a value under a name that says so is the secret itself: no stand-in or code, but generated or chosen. */
export function isSecretValue(value: string, holds: SecretKind, form: Form): boolean {
  if (value.length < SHORTEST[form]) return false;
  const start = withoutEntities(value.slice(0, JUDGED));
  if (
    value.endsWith('...') ||
    isExampleOrReference(start) ||
    (form !== 'quoted' && EXPRESSION.test(start))
  )
    return false;
  if (holds === 'token') return isShortToken(start) || (TOKEN.test(start) && isGenerated(start));
  return isGenerated(start) || (form !== 'near' && isHumanPassword(start, holds, form));
}

const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', quot: '"', apos: "'" };
const withoutEntities = (value: string): string =>
  value.replace(/&(amp|lt|gt|quot|apos|#x?\w\w);/g, (_, name: string) => ENTITIES[name] ?? '&');
