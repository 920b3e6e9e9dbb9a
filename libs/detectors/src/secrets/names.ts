import { wordsOf } from '../words.js';

/** What a name says of its value. People choose passwords, machines issue tokens, and a secret may be either. */
export type SecretKind = 'password' | 'secret' | 'token';

/** Says which of several, after the word that matters: `API_KEY_2`, `password_prod`. */
const VARIANT =
  '(?:[_.-]?(?:\\d{1,2}|prod(?:uction)?|live|staging|dev|value|string|base(?:64)?|b64|hex|old|new|confirm(?:ation)?))';
const LAST_WORDS = [
  'pass(?:word|wd|phrase|code)?',
  'pwd',
  'secret',
  'token',
  'key(?:[_-]?data)?',
  'credentials?',
  'auth(?:orization)?',
  'salt',
  'psk',
  'identified by',
];
/** The end of a name that may hold a secret. */
export const NAME_END = `(?:${LAST_WORDS.join('|')})${VARIANT}{0,2}`;
/** The first three letters of `NAME_END`, as classes, which are twice as quick to search for. */
export const NAME_END_OPENER = [0, 1, 2]
  .map((at) => `[${LAST_WORDS.map((word) => word[at]).join('')}]`)
  .join('');
const VARIANTS = new RegExp(`${VARIANT}{1,2}$`, 'i');

const PASSWORD =
  /(?:password|passwd|passphrase|passcode|(?:^| |db|pg)pwd|(?:db|sql|smtp|mail|ftp|store|key|require|user|admin|root|ssh|auth) ?pass)$/;
/** Unlike other tokens, those named here are good for an account, also in a link. */
const SECRET =
  /(?:secret|credentials?|(?:api|access|private|secret|signing|encryption|master|license|auth|subscription|account|app|hmac|jwt|admin|service ?role|shared|otp|recovery) ?key|(?:access|refresh|api|private|\bid) ?token|^pass|(?:^| )psk)$/;
const TOKEN = /(?:token|(?:^| )(?:o?auth|authorization)|(?:session|client) ?key| salt| pass)$/;
/** The key of a text for users, or of a test's bad input. Words under it are no password. */
const MESSAGE =
  /\b(?:invalid|incorrect|wrong|bad|missing|forgot|enter|repeat|change|reset|show|hide|errors?|label|messages?)\b/;
/** Made to be shown. */
export const PUBLIC = /(?:^| )(?:public|publishable)(?: |key|$)/;
export const PAGING_WORDS =
  'pag(?:e|ing|ination)|next|prev(?:ious)?|cursor|continu(?:e|ation)|scroll|resum(?:e|ption)|sync';
/** A token for the next page, or one that a form sends back. */
const SENT_BACK = tokenOf(PAGING_WORDS, '[cx]srf(?:middleware)?|authenticity');
export const PLACE_WORDS =
  'delta|skip|start(?:ing)?|after|before|forward|backward|(?:book)?mark(?:er)?|offset|more';
/** A token that marks a place, or names a thing or a request. */
const HANDLE = tokenOf(
  PLACE_WORDS,
  'batch|list|result set|(?:result|record|item|row|file)s?|folder|doc(?:ument)?|node|obj(?:ect)?|resource',
  '(?:spread)?sheet|table|block|wiki|parent|image|video|media|asset|attachment',
  'upload|download|import|export|task|job|action|query|search|request|client|idempotency',
  'change|update|sequence|version|lock|lease|progress|cancel(?:lation)?|confirm(?:ation)?',
);
/** A variable such as `MAILGUN_KEY` is a service's key, unless it is one to look things up by. */
const SERVICE_KEY =
  /^[A-Z][A-Z\d_]*(?<!GPG|PGP|CACHE|SITE|PROJECT|PARTITION|SORT|ROW|PRIMARY|STORAGE|IDEMPOTENCY|LOCK|PUB|HOST)_KEY$/;

function tokenOf(...words: string[]): RegExp {
  return new RegExp(`(?:^| )(?:${words.join('|')}) ?token$`);
}

/** What a name says that its value is, or nothing if that is no secret. */
export function secretKindOf(name: string): SecretKind | undefined {
  const words = wordsOf(name.replace(VARIANTS, '')).replace(/ data$/, '');
  if ((PUBLIC.test(words) && /(?:key|token)$/.test(words)) || /^(?:OLD)?PWD$/.test(name))
    return undefined;
  if (MESSAGE.test(words) && (PASSWORD.test(words) || SECRET.test(words))) return 'token';
  if (PASSWORD.test(words) || words === 'identified by') return 'password';
  if (SECRET.test(words) || /[_.-]pass$/i.test(name)) return 'secret';
  // Vault's `client_token` signs in, while AWS's `ClientToken` names a request.
  if (SERVICE_KEY.test(name) || name === 'client_token') return 'token';
  // An `UPLOAD_TOKEN` among variables is the credential for uploads.
  const isHandle = SENT_BACK.test(words) || (HANDLE.test(words) && name !== name.toUpperCase());
  return TOKEN.test(words) && !isHandle ? 'token' : undefined;
}

const IN_NAME = Array.from({ length: 128 }, (_, code) => /[\w.-]/.test(String.fromCharCode(code)));

/** Where the name starts that goes on at this position. */
export function startOfName(text: string, position: number): number {
  let start = position;
  while (position - start < 60 && start > 0 && IN_NAME[text.charCodeAt(start - 1)]) start--;
  return text[start - 1] === '\\' && /[nrt]/.test(text.charAt(start)) && start < position
    ? start + 1
    : start;
}

/** In prose a name has spaces: "API key", "next page token". */
export function withWordsBefore(text: string, start: number, name: string): string {
  if (name.length > 5 || text[start - 1] !== ' ' || !/^(?:[Kk]ey|[Tt]oken)$/.test(name))
    return name;
  const [words = ''] =
    /(?:\b[A-Za-z]+ ){1,2}$/.exec(text.slice(Math.max(0, start - 30), start)) ?? [];
  // The words of a declaration are no part of the name.
  return /^(?:public|private) \w|\bexport $/.test(words) ? name : words + name;
}
