import { wordsOf } from '../words.js';
import { isExample } from './example-values.js';
import { isRandom, isWritten } from './randomness.js';

/** What a name says of its value. People choose passwords, machines issue tokens, and a secret may be either. */
export type Holds = 'password' | 'secret' | 'token';

/**
 * How a value is written. A `setting` is in a place that holds no code, such as a `.env` line.
 * A `bare` one may be code. One that is only `near` its name may be something else altogether.
 */
export type Form = 'setting' | 'quoted' | 'bare' | 'near';

const SHORTEST: Readonly<Record<Form, number>> = { setting: 6, quoted: 8, bare: 8, near: 12 };
const SHORTEST_TOKEN = 12;
/** The start of a value tells what it is. */
export const JUDGED = 200;

/** Whether a value under a name that says so is the secret itself. */
export function isSecretValue(value: string, holds: Holds, form: Form): boolean {
  if (value.length < SHORTEST[form]) return false;
  const start = withoutEntities(value.slice(0, JUDGED));
  if (value.endsWith('...') || isStandIn(start) || (form !== 'quoted' && EXPRESSION.test(start)))
    return false;
  if (holds === 'token') return value.length >= SHORTEST_TOKEN && isGenerated(start);
  return isGenerated(start) || (form !== 'near' && isChosen(start, holds, form));
}

const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', quot: '"', apos: "'" };
const withoutEntities = (value: string): string =>
  value.replace(/&(amp|lt|gt|quot|apos|#x?\w\w);/g, (_, name: string) => ENTITIES[name] ?? '&');

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'));

/** Filled in later, by a shell, a template, a format, a concatenation or the reader. */
const TEMPLATE = anyOf(
  /^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?)$/,
  /[$#%]\{(?:[a-z_]\w{0,2}|[A-Za-z_][a-z_.]{2}[\w.]{0,60}|[A-Z_][A-Z\d_]{1,60})(?:[}:[(|]| [?|+])|\$\([A-Za-z_][\w.]{2,60}[ )]|%\(\w+\)s|\{\$[a-z]{3}/,
  /\{\{(?:-? [$.\w]|[$.]?[\w.]+\}\})|\{%-? [a-z]|<%[=-]? [@\w]{2}|<\?(?:php|= )/,
  /^["'`] ?[+.] ?[\w$].*[+.] ?["'`]$/,
  /\{[a-z_]{3,40}(?:\.\w+)?\}|<(?:[a-z_-]{4,40}|[A-Z_]{4,40})>|^<[a-z]{1,10} [a-z-]{2,20}=/,
  /^(?:\$\{[\w.:-]*\}|\{\{.*\}\}|<[\w .-]+>|\[[A-Za-z_ -]+\]|%[a-z_]*[.(]?[A-Za-z_.:]+\)?%|@[A-Z_]+@|__\w+__)$/,
);
/** An address, a path, a ciphertext or certificate, a digest, a version or a date. */
const REFERENCE = anyOf(
  /^(?:[a-z][a-z+\d]{1,15}:\/\/|#\/[$a-z]{4}|(?:arn|urn|file|npm|workspace|link|github|env|vault|classpath):)/,
  /^[\w.+-]+@[A-Za-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,6}$/,
  /^(?:[~.]{1,2}|[A-Z]:)[/\\][\w.]{2}[\w./\\ -]*$|^(?:\/[a-z][a-z\d._-]+){2}/,
  /^(?:ENC[[(]|EJ\[\d|LS0tLS1CRUdJTi)/,
  /^sha\d{1,3}[:-]|^0x(?:[\da-fA-F]{8}|[\da-fA-F]{40});?$/,
  /^[\^~<>=v ]{0,3}\d{1,4}\.[\dx]{1,4}(?:\.[\dx]|$)|^\d{4}-\d\d-\d\d/,
);
/** A regular expression for values of the kind. */
const PATTERN = anyOf(
  /\[[^\]]{0,20}(?:a-z|A-Z|0-9|\\x\d\w|:al)|\[\^\\[dswDSW]|\[\^.{1,8}\][+*]|\(\?(?::[\w\\[(][\w\\%?]|P?<[A-Za-z]{3,30}>|[=!]\.)|\\[dswDSW][+*{].*[\])$]/,
  /^(?:qr|%r)?\/[\\^[(].*\/[gimsuxy]{0,4}[,;]?$/,
);

/** Whether a value stands for a secret that is elsewhere, or nowhere. */
export const isStandIn = (value: string): boolean =>
  isExample(value) || TEMPLATE.test(value) || REFERENCE.test(value) || PATTERN.test(value);

/** A call, an index or a member, in code that has too few words for `isMostlyWords`. */
const EXPRESSION =
  /^(?:this|self|token|secret|password)[.<([]|^[a-z_]{2,}(?:\.[a-z_]{2,})+\(|^[\w$.:>-]{3,60}(?:[([]["']\w{3}|\(\))/i;

/** The words of names for secrets, which say nothing about the rest of a value. */
const VOCABULARY =
  /pass(?:word|wd|phrase)?|secret|token|credentials?|o?auth\d?|api_?key|jwt|hash|digest|base64/gi;
const WORD = /[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])/g;
const NOT_ALPHANUMERIC = /[^A-Za-z\d]/g;

/** Code, patterns and templates have odd symbols too, but words between them. */
function isMostlyWords(value: string): boolean {
  const size = value.replace(NOT_ALPHANUMERIC, '').length;
  if (size === value.length) return false;
  const rest = value
    .replace(VOCABULARY, ' ')
    .replace(WORD, (word) => (word.length >= 3 && isWritten(word.toLowerCase()) ? '' : word));
  const inWords = size - rest.replace(NOT_ALPHANUMERIC, '').length;
  return inWords >= 7 && inWords >= 0.65 * size;
}

/** What a generator hardly ever makes, though it may be spelt unlike English. */
const NOT_DRAWN = anyOf(
  // Abbreviations that are joined as a name.
  /^(?:[a-z]+(?:[_.-][a-z]+)+|(?:[a-z]+\.)*[A-Z]+(?:_[A-Z]+)+)[,;]?$/,
  // A label in any language.
  /^(?:[A-Z]?[a-z]{2,}|[A-Z]{2,})(?: \(?(?:[A-Z]?[a-z]+|[A-Z]+\d?)\)?)+[.:!?]?$/,
  // Numbers with signs between them, or many short pieces.
  /^(?!\d+$)[^A-Za-z]+$|(?: [^ ]{1,3}){3} /,
);
const isRandomPart = (part: string): boolean =>
  part.length >= 12 && isRandom(part.replace(VOCABULARY, ''));

/** Whether a machine made this value, or a part of it such as the end of `app_live_…`. */
export function isGenerated(value: string): boolean {
  const start = value.slice(0, JUDGED);
  if (!NOT_DRAWN.test(start) && isRandom(start.replace(VOCABULARY, '')) && !isMostlyWords(start))
    return true;
  return /^[\w.:+/=~|-]+$/.test(start) && start.split(/[_.:|-]/).some(isRandomPart);
}

const NAMES_ITSELF =
  /\b(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api)?key|o?auth|credentials?|random|test)\b/;
const namesItself = (value: string): boolean => NAMES_ITSELF.test(wordsOf(value));
const SENTENCE = /\b(?:the|and|for|not|with|must|are|was|you|this|that|from|when|use|used|has)\b/i;

/** As in `my-app-secret` or `password-for-node-2`, which tell the reader what goes there. */
export const describesItself = (value: string): boolean =>
  (SENTENCE.test(wordsOf(value)) ? /^[\w. -]+$/ : /^[A-Za-z_.:/ -]+(?:[_-]\d{1,3})?$/).test(
    value,
  ) && namesItself(value);

const PASSPHRASE = anyOf(
  /^(?=.{20})[a-z]{3,12}(?:[ .-][a-z]{3,12}){2,}$/,
  /^(?:[A-Z]?[a-z]{2,12}[ .-]){2,}[A-Z]?[a-z]{2,12}[ .-]?\d{1,4}[!?]?$/,
);

/** Several words that make no sentence. Labels in other languages start with a capital, and end in no number. */
export const isPassphrase = (value: string): boolean =>
  value.length >= 16 && PASSPHRASE.test(value) && !SENTENCE.test(value) && !namesItself(value);

const CODE =
  /=.*=|[()[\]{}<>`"\\]|^[$@:&*!%/.~^=|-]|[,;:=]$|,\w+=|\?\.|->|::|\|\||&&|^\w+(?:\.[A-Za-z_]\w*)+[!?]?$/;
/** Words that are joined as in a name, with at most a small number. */
const NAME = /^[A-Za-z]+\d{0,3}(?:[_./:#|-]+(?:[A-Za-z]+\d{0,2}[a-z]?|\d{1,3}))+[!?.]?$|^_/;
/** Digits that are part of a term, as in `Uint8Array`. */
const TERM = /(?:int|float|utf|sha|md|base|aes|rsa|hs|rs|pkcs|kdf|argon|crc|bytes|vec|ipv|x)-?\d/i;
/** A key that counts, says "test" or is numbered is from a manual, or names one that is kept elsewhere. */
const MADE_UP = /abc|xyz|123456|test|^[a-z_-]+[_-]\d+$|^[a-z]*(?:key|token|secret)\d{1,3}$/i;
const RUN_TOGETHER = /^(?!.*password)(?:[a-z]{22,}|(?:[A-Z][a-z]{3,12}){4,})$/;

/** Whether a person may have picked this as a password: `Summer2024!`, but no label, name or code. */
function isChosen(value: string, holds: Holds, form: Form): boolean {
  if (/[^ -~\u00c0-\u024f]/.test(value) || describesItself(value)) return false;
  if (holds === 'password' && isPassphrase(value)) return true;
  // Where there is no code, even a plain word counts.
  if (form === 'setting')
    return !CODE.test(value) && !/^\d{1,6}$|^[A-Z]+(?:_[A-Z\d]+)+$/.test(value);
  if (value.includes(' ') || (holds === 'secret' && MADE_UP.test(value))) return false;
  if (holds === 'password' && form === 'quoted')
    if (RUN_TOGETHER.test(value) || (/[A-Za-z]{2}\d/.test(value) && !TERM.test(value))) return true;

  if (CODE.test(value) || NAME.test(value)) return false;
  if (!/[A-Za-z]{2}/.test(value) || /^\d+[/+]/.test(value) || !/\d|[!@#$%^&*+=?~]./.test(value))
    return false;
  const isIdentifier = /^\w+$/.test(value);
  return !isIdentifier || !(TERM.test(value) || (form === 'bare' && namesItself(value)));
}
