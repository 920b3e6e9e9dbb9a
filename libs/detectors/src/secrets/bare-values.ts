/* eslint-disable no-control-regex */
import { isPassphrase } from './human-passwords.js';
import { isGenerated, JUDGED } from './generated.js';
import { isMargin, isWithin, LOOKED_BACK } from './lines.js';
import { isWritten } from './randomness.js';
import { closingQuote, matchAt, type Form, type Value } from './values.js';

const LINE = new RegExp(`[^\\r\\n\\x01\\x02]{0,${JUDGED}}`, 'y');
/** In a connection string or a form's body. */
const NEXT_PAIR = /[;&][A-Z]?[a-z_]{3,20}(?: ?[A-Z][A-Za-z]{1,12}){0,3}=/;
const ESCAPED_LINE_END = /(?:\\r)?\\n(?:$|\\|[\w.#-]{3,40} ?[=:]| )/;
const QUOTES = ['"', "'", '`'];
const REST_OF_WORD = /[^\s"'`&;<\\\]\x01\x02]*/y;

/** Only the start of a bare value is read to judge it. This is the rest. */
export const restOfWord = (text: string, { start, text: value }: Value): string =>
  value.length >= JUDGED ? matchAt(REST_OF_WORD, text, start + value.length) : '';

/** A value without quotes. Where it ends depends on what stands `before` its name. */
export function readBare(text: string, start: number, before: string, form: Form): Value {
  return { start, form, text: bareText(matchAt(LINE, text, start), before, form) };
}

function upTo(end: RegExp, text: string): string {
  const length = text.search(end);
  return length === -1 ? text : text.slice(0, length);
}

/** Signs of code, in what stands before a name. */
const IN_CODE =
  /[;(){}$]|[,.:?|&"'`]$|\b(?:const|let|var|val|final|static|readonly|pub|private|protected|public|local|def|return)\b/;

/** Punctuation after a plain word belongs to the sentence or the list. */
const IN_PROSE = /^[\w+/=.@!#$%^&*-]*?(?=[,;)}\]]+\.?$|\.$|<\/|&[a-z_]+=)/;
/** Amid code, only a plain word can be a literal. */
const AMID_CODE = /^\w[\w+/=.@!#%*-]*(?=$|[;,&)}"'`<\\])/;

/** A line that ends with a call, an index or a list, and what comes after one in code. */
const STATEMENT = /(?:\([^()]*\)|\[[^[\]]*\]|\w<[\w<, ]+>)[)\]>]*[,;]\s*$/;

function bareText(rest: string, lineBefore: string, form: Form): string {
  // A string around the name and its value counts as a line of its own.
  const quote =
    QUOTES.find((mark) => lineBefore.endsWith(mark)) ??
    QUOTES.find((mark) => isWithin(mark, lineBefore));
  const end = quote ? closingQuote(rest, 0, quote) : -1;
  const before =
    quote && end !== -1 ? lineBefore.slice(lineBefore.lastIndexOf(quote) + 1) : lineBefore;
  const line = quote ? upTo(ESCAPED_LINE_END, end === -1 ? rest : rest.slice(0, end)) : rest;
  const word = upTo(/\\[nr]/.test(before) ? /\s|\\[nr]/ : /\s/, line);

  if (isMargin(before))
    return STATEMENT.test(line) ? '' : upTo(NEXT_PAIR, restOfSetting(word, line));
  if (/(?:[\w/][?&#]|&amp;)$/.test(before)) return upTo(/[&#"'`<>\\)]|[,.;]$/, word);
  if (form === 'setting' && /; ?$/.test(before)) return upTo(/;/, word);
  if (form !== 'setting' && (before.length === LOOKED_BACK || IN_CODE.test(before)))
    return AMID_CODE.exec(word)?.[0] ?? '';
  return IN_PROSE.exec(word)?.[0] ?? upTo(NEXT_PAIR, word);
}

const AFTER_VALUE = /^(?:(?:[#;|\\]|\/\/|&&)$|(?:[#;|+?:=]|\/\/|&&|\|\||\?\?)\s|[A-Z_]{3,}=)/;

/** A setting takes the rest of its line, unless a comment, a command or a sentence goes on there. */
function restOfSetting(word: string, line: string): string {
  const whole = upTo(/\s#\s/, line).trimEnd();
  // After a lone `#`, or in `{"a": …` and `("…`, what follows is a comment or code.
  if (whole.length <= word.length || /^#$|^[{(]r?["']/.test(word)) return word;
  if (isPassphrase(whole) || /^[A-Za-z]+(?: [A-Za-z]+){1,3}$/.test(whole)) return whole;
  const rest = whole.slice(word.length).trimStart();
  const goesOn = AFTER_VALUE.test(rest) || (/[A-Za-z][a-z]{2}/.test(rest) && isWritten(rest));
  const hasFewSpaces = whole.split(' ').length <= 2 + whole.length / 12;
  return !goesOn && hasFewSpaces && isGenerated(whole) ? whole : word;
}
