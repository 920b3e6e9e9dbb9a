import { wordsOf } from '../words.js';
import { anyOf } from './any-of.js';
import type { Holds } from './names.js';
import type { Form } from './values.js';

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
export function isChosen(value: string, holds: Holds, form: Form): boolean {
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
