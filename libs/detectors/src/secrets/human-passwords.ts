import { wordsOf } from '../words.js';
import { anyPattern } from '../rules/rule.js';
import type { SecretKind } from './names.js';
import type { Form } from './values.js';

const NAMES_ITSELF =
  /\b(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api)?key|o?auth|credentials?|random|test)\b/;
const namesItself = (value: string): boolean => NAMES_ITSELF.test(wordsOf(value));
const SENTENCE = /\b(?:the|and|for|not|with|must|are|was|you|this|that|from|when|use|used|has)\b/i;

/** As in `my-app-secret` or `password-for-node-2`, which tell the reader what goes there. */
const describesItself = (value: string): boolean =>
  /^[a-z]{2,20}(?:password|token)\d{0,3}$/i.test(value) ||
  ((SENTENCE.test(wordsOf(value)) ? /^[\w. -]+$/ : /^[A-Za-z_.:/ -]+(?:[_-]\d{1,3})?$/).test(
    value,
  ) &&
    namesItself(value));

/** As in `NorthwindPassword`, which is how people choose one. */
const TWO_WORDS = /^(?:[A-Z][a-z]+){2}$/;
const ENDS_WITH_KIND = {
  password: /(?:pass(?:word|wd|phrase)?|pwd)(?:123)?$/i,
  secret: /(?:secret|key|token|credentials?|pass(?:word)?)$/i,
};

/**
 * Where only a value can stand, one that merely holds a word such as "secret" is a password. A hint
 * for the reader is a sentence, or ends with the kind of value that is wanted: `mailbox_password`.
 */
export function isHint(value: string, holds: keyof typeof ENDS_WITH_KIND): boolean {
  if (SENTENCE.test(wordsOf(value)) && /^[\w. -]+$/.test(value))
    return holds === 'secret' || namesItself(value);
  return describesItself(value) && ENDS_WITH_KIND[holds].test(value) && !TWO_WORDS.test(value);
}

const PASSPHRASE = anyPattern(
  /^(?=.{20})[a-z]{3,12}(?:[ .-][a-z]{3,12}){2,}$/,
  /^(?:[A-Z]?[a-z]{2,12}[ .-]){2,}[A-Z]?[a-z]{2,12}[ .-]?\d{1,4}[!?]?$/,
);

/** Several words that make no sentence. Labels in other languages start with a capital, and end in no number. */
export const isPassphrase = (value: string): boolean =>
  value.length >= 16 && PASSPHRASE.test(value) && !SENTENCE.test(value) && !namesItself(value);

const CODE =
  /=.*=|[()[\]{}<>`"\\]|^[$@:&*!%/.~^=|-]|[,;:=]$|,\w+=|\?\.|->|::|\|\||&&|^\w+(?:\.[A-Za-z_]\w*)+[!?]?$/;
/** Words that are joined as in a name, with at most a small number. */
const NAME =
  /^[A-Za-z]+\d{0,3}(?:(?:[_./:|-]|#(?!\d))+(?:[A-Za-z]+\d{0,2}[a-z]?|\d{1,3}))+[!?.]?$|^_/;
/** Digits that are part of a term, as in `Uint8Array`. */
const TERM =
  /(?:int|float|utf|sha|md|base|aes|rsa|hs|rs|pkcs|kdf|argon|crc|bytes|vec|ipv|secp|x)-?\d|25519/i;
/** A key that counts, says "test" or is numbered is from a manual, or names one that is kept elsewhere. */
const MADE_UP = /abc|xyz|123456|test|^[a-z_-]+[_-]\d+$|^[a-z]*(?:key|token|secret)\d{1,3}$/i;
const RUN_TOGETHER = /^(?!.*password)(?:[a-z]{22,}|(?:[A-Z][a-z]{3,12}){4,})$/;
/** As in `sk_live_abc123`. */
const MADE_UP_END = /[_-](?:(?:abc|xyz|123)[a-z\d]{0,6})?$/;
/** People add a year to any word, in any script, and code hardly does. */
const WITH_YEAR = /^[!@$*]?[\p{L}._-]*\p{L}{3}[._@#-]?(?:19|20)\d\d[a-z!?#$*]?$/u;

/** Whether a person may have picked this as a password: `Summer2024!`, but no label, name or code. */
export function isHumanPassword(
  value: string,
  holds: Exclude<SecretKind, 'token'>,
  form: Form,
): boolean {
  if (holds === 'password' && WITH_YEAR.test(value)) return true;
  if (/[^ -~\u00c0-\u024f]/.test(value)) return false;
  if (form === 'setting' ? isHint(value, holds) : describesItself(value)) return false;
  if (holds === 'password' && isPassphrase(value)) return true;
  // Where there is no code, even a plain word counts.
  if (form === 'setting') {
    if (holds === 'secret' && MADE_UP_END.test(value)) return false;
    return (
      !CODE.test(value.replace(/^[!@*](?=\w+\d)/, '')) &&
      !/^\d{1,6}$|^[A-Z]+(?:_[A-Z\d]+)+$/.test(value)
    );
  }
  if (value.includes(' ') || (holds === 'secret' && MADE_UP.test(value))) return false;
  if (holds === 'password' && form === 'quoted')
    if (RUN_TOGETHER.test(value) || (/[A-Za-z]{2}\d/.test(value) && !TERM.test(value))) return true;

  if (CODE.test(value) || NAME.test(value)) return false;
  if (!/[A-Za-z]{2}/.test(value) || /^\d+[/+]/.test(value) || !/\d|[!@#$%^&*+=?~]./.test(value))
    return false;
  const isIdentifier = /^\w+$/.test(value);
  return !isIdentifier || !(TERM.test(value) || (form === 'bare' && namesItself(value)));
}
