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
/** The start of a value tells what it is. */
export const JUDGED = 200;

/** Whether a value under a name that says so is the secret itself. */
export function isSecretValue(value: string, holds: Holds, form: Form): boolean {
  if (value.length < SHORTEST[form]) return false;
  const start = withoutEntities(value.slice(0, JUDGED));
  if (isStandIn(start) || (form !== 'quoted' && isExpression(start))) return false;
  return isGenerated(start) || (form !== 'near' && isChosen(start, holds, form));
}

const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', quot: '"', apos: "'" };
const withoutEntities = (value: string): string =>
  value.replace(/&(amp|lt|gt|quot|apos|#x?\w\w);/g, (_, name: string) => ENTITIES[name] ?? '&');

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'));

/** Filled in later, by a shell, a template, a format or the reader. */
const TEMPLATE = anyOf(
  /^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+)$/,
  /[$#%]\{[A-Za-z_][\w.]{0,60}[}:[(|]|\$\([A-Za-z_][\w.]{2,60}[ )]|%\(\w+\)s|\{\$[a-z]{3}/,
  /\{\{(?:-? [$.\w]|[$.]?[\w.]+\}\})|\{%-? [a-z]|<%[=-]? [@\w]{2}|<\?php/,
  /\{[a-z_]{3,40}(?:\.\w+)?\}|<[a-z_-]{4,40}>/,
  /^(?:\$?\{[\w.:-]*\}|<[\w .-]+>|\[[A-Za-z_ -]+\]|%[A-Z_]+%|@[A-Z_]+@|__\w+__)$/,
);
/** An address, a path, a digest, a version or a date: it says where something is, or which. */
const REFERENCE = anyOf(
  /^(?:[a-z][a-z+\d]{1,15}:\/\/|#\/[$a-z]{4}|(?:arn|urn|file|npm|workspace|link|github|env|vault|classpath):)/,
  /^[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,6}$/,
  /^(?:[~.]{1,2}|[A-Z]:)[/\\][\w.]{2}[\w./\\ -]*$|^(?:\/[a-z][a-z\d._-]+){2}/,
  /^sha\d{1,3}[:-]/,
  /^[\^~<>=v ]{0,3}\d{1,4}\.[\dx]{1,4}(?:\.[\dx]|$)|^\d{4}-\d\d-\d\d/,
);
/** A regular expression for values of the kind. */
const PATTERN = anyOf(
  /\[[^\]]{0,20}(?:a-z|A-Z|0-9|\\x\d\w|:al)|\[\^\\[dswDSW]|\(\?(?::[\w\\[]{2}|[=!]\.)|\\[dswDSW][+*{].*[\])$]/,
  /^(?:qr|%r)?\/[\\^[(].*\/[gimsuxy]{0,4}[,;]?$/,
);

/** Whether a value stands for a secret that is elsewhere, or nowhere. */
export const isStandIn = (value: string): boolean =>
  isExample(value) || TEMPLATE.test(value) || REFERENCE.test(value) || PATTERN.test(value);

const OPERATOR = /\w[([{<]|[\w)\]](?:\??\.|->|::)[\w{]|^[$@&*]\w|[,;]$/;
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;

/** Code has operators too, but what stands between them is mostly words. */
function isExpression(value: string): boolean {
  if (!OPERATOR.test(value)) return false;
  const words = (value.match(WORD) ?? []).filter((word) => word.length >= 3);
  const inWords = words.filter((word) => isWritten(word.toLowerCase())).join('').length;
  const inAll = value.replace(/[^A-Za-z\d]/g, '').length;
  return inWords >= 7 && inWords >= 0.65 * inAll;
}

/** The words of names for secrets, which say nothing about the rest of a value. */
const VOCABULARY = /pass(?:word|wd|phrase)?|secret|token|credentials?|o?auth\d?|api_?key|jwt/gi;
const JOINED_WORDS = /^(?:[a-z]+(?:[_.-][a-z]+)+|[A-Z]+(?:_[A-Z]+)+)[,;]?$/;
const isRandomPart = (part: string): boolean =>
  part.length >= 12 && isRandom(part.replace(VOCABULARY, ''));

/** Whether a machine made this value, or a part of it such as the end of `app_live_…`. */
export function isGenerated(value: string): boolean {
  const start = value.slice(0, JUDGED);
  if (!/(?:[A-Za-z\d][^A-Za-z\d]*){3}/.test(start)) return false;
  if (!JOINED_WORDS.test(start) && isRandom(start.replace(VOCABULARY, ''))) return true;
  return /^[\w.:+/=~|-]+$/.test(start) && start.split(/[_.:|-]/).some(isRandomPart);
}

const NAMES_ITSELF = /pass|pwd|secret|token|key|auth|cred|random/i;

const SENTENCE = /\b(?:the|and|for|not|with|must|are|was|you|this|that|from|when|use|used|has)\b/;

/** As in `my-app-secret` or `password-for-node-2`, which tell the reader what goes there. */
export const describesItself = (value: string): boolean =>
  NAMES_ITSELF.test(value) && (SENTENCE.test(value) ? /^[\w. -]+$/ : /^[A-Za-z_. -]+$/).test(value);

const PASSPHRASE = /^[a-z]{3,12}([ .-])(?:[a-z]{3,12}\1){2,}[a-z]{3,12}\d{0,4}$/;

/** Four or more words that make no sentence. */
export const isPassphrase = (value: string): boolean =>
  PASSPHRASE.test(value) && !SENTENCE.test(value) && !NAMES_ITSELF.test(value);

const CODE =
  /[()[\]{}<>`"\\]|^[$@:&*!%/.~^=|-]|[,;:=]$|\?\.|->|::|\|\||&&|^\w+(?:\.[A-Za-z_]\w*)+[!?]?$/;
/** Words that are joined as in a name, with at most a small number. */
const NAME = /^[A-Za-z]+\d{0,3}(?:[_./:#|-]+(?:[A-Za-z]+\d{0,2}[a-z]?|\d{1,3}))+[!?.]?$|^_/;
/** Digits that are part of a term, as in `Uint8Array`. */
const TERM = /(?:int|float|utf|sha|md|base|aes|rsa|hs|rs|pkcs|crc|bytes|vec|ipv|x)-?\d/i;

/** Whether a person may have picked this as a password: `Summer2024!`, but no label, name or code. */
function isChosen(value: string, holds: Holds, form: Form): boolean {
  if (/[^ -~\u00c0-\u024f]/.test(value) || CODE.test(value) || describesItself(value)) return false;
  if (holds === 'password' && isPassphrase(value)) return true;
  if (form === 'setting')
    return (
      !/^\d{1,6}$|^[A-Z]+(?:_[A-Z\d]+)+$/.test(value) && (holds !== 'token' || value.length >= 12)
    );
  if (holds === 'token' || value.includes(' ') || !/[A-Za-z]{2}/.test(value)) return false;
  if (/^[a-z]{16,}$/.test(value)) return holds === 'password' && form === 'quoted';
  if (!/\d|[!@#$%^&*+=?~]./.test(value)) return false;
  if (NAME.test(value))
    return holds === 'password' && form === 'quoted' && /[a-z]\d/.test(value) && !TERM.test(value);
  const isIdentifier = /^\w+$/.test(value);
  return !isIdentifier || !(TERM.test(value) || (form === 'bare' && NAMES_ITSELF.test(value)));
}
