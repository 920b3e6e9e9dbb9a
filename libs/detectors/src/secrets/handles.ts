/* eslint-disable no-control-regex */
import { wordsOf } from '../words.js';
import { withoutLineLabels } from './lines.js';
import {
  secretKindOf,
  PAGING_WORDS,
  PLACE_WORDS,
  PUBLIC,
  startOfName,
  withWordsBefore,
} from './names.js';

/** Whether a name is "token", with nothing that says what for. */
export const isPlainToken = (name: string): boolean =>
  /(?:^| )[Tt]oken$/.test(name) &&
  secretKindOf(name) === 'token' &&
  !/(?:auth|bearer|session|secret|security|bot) token$/i.test(name);

/** Words of paging, which the group captures, and words of signing in. */
const CLUE =
  /(pagination|paging|continuation|next[_ ]?(?:page|cursor)|(?:has|is)[_ ]?(?:more|next|truncated)|more (?:results|items|rows|pages)|page[_ ]?info|\bpage(?=\x01|"?: ?[{\n]))|auth(?!or\b)|log(?:ged)?[_ ]?in|sign(?:ed)?[_ ]?in|session|credential|password|secret|bearer|expires|access|api[_ ]?key/gi;
const PARENT = /([A-Za-z_]{3,30})(?:\x01|["']?: ?(?:[[{][\s[{"']*|\n +))$/;
const PARENT_OF_HANDLE =
  /^(?:page|next|prev(?:ious)?|cursor|scroll|files?|folders?|documents?|nodes?)$/i;
/** A clue this close before a field is likely the object that holds it. */
const CLOSE = 50;

/** A field that is called only `token` is a handle if its parent, or the nearest clue, says so. */
export function isHandleByContext(text: string, start: number, end: number): boolean {
  const before = withoutLineLabels(text.slice(Math.max(0, start - 240), start)).slice(-160);
  const [, parent] = PARENT.exec(before.slice(-60)) ?? [];
  if (parent !== undefined && PARENT_OF_HANDLE.test(parent)) return true;
  const last = [...before.matchAll(CLUE)].at(-1);
  const [next] = withoutLineLabels(text.slice(end, end + 120)).matchAll(CLUE);
  const distance = last ? before.length - last.index - last[0].length : Infinity;
  return (next && distance > Math.max(CLOSE, next.index) ? next : last)?.[1] !== undefined;
}

const SIGN_BEFORE = /\w(?:\x02|(?:[\\"'`*]* ?[:=]| is| ) ?[\\"'`*\x02 ]*)$/;
const CURSOR = new RegExp(
  `(?:cursor|scroll id|last (?:evaluated )?key|(?:^| )(?:${PAGING_WORDS}|${PLACE_WORDS})(?: key)?)$`,
);

/** DynamoDB's key for the next page is an object. This leads up to its first value. */
const IN_PAGING_KEY =
  /(?:last_?evaluated|exclusive_?start|next)_?key(?:\x01|["']?: ?\{)[\s"']*(?:(\w{1,40})[\s"':{\x01\x02]+(?:S["':\s]+)?)?$/i;

function isInPagingKey(text: string, start: number): boolean {
  const match = IN_PAGING_KEY.exec(withoutLineLabels(text.slice(Math.max(0, start - 200), start)));
  const name = match?.[1] ?? '';
  return match !== null && secretKindOf(name) === undefined && !/jwt|session|bearer/i.test(name);
}

/** Whether the value between these positions is one that the client is meant to send back. */
export function isHandleAt(text: string, start: number, end: number): boolean {
  if (isInPagingKey(text, start)) return true;
  const [sign] = SIGN_BEFORE.exec(text.slice(Math.max(0, start - 16), start)) ?? [];
  if (sign === undefined) return false;
  const nameEnd = start - sign.length + 1;
  const nameStart = startOfName(text, nameEnd);
  const name = withWordsBefore(text, nameStart, text.slice(nameStart, nameEnd));
  const words = wordsOf(name);
  // In a sentence, a word such as "after" names nothing.
  if (!words.endsWith('token')) return (/[:=\x02]/.test(sign) ? CURSOR : /cursor$/).test(words);
  if (secretKindOf(name) === undefined) return !PUBLIC.test(words);
  return isPlainToken(name) && isHandleByContext(text, nameStart, end);
}
