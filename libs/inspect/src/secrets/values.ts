/* eslint-disable no-control-regex */
import { KEY_END } from '../strings.js';
import { isGenerated, isPassphrase, JUDGED, type Form } from './literals.js';
import { isMargin } from './margins.js';
import { isWritten } from './randomness.js';

export interface Value {
  readonly start: number;
  readonly text: string;
  readonly form: Form;
}

function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}

/** Before a string: a letter such as Python's `b`, a list or object that wraps it, or a conversion such as Go's `[]byte(`. */
const PREFIX =
  /[bfruLN@]|r#|\[|\{ ?"?value"?: ?|(?:\[\]byte|(?:new )?String|String::from|Some|Secret(?:Str)?|Buffer\.from)\(/
    .source;
const QUOTE = /\x02|"""|'{3}|\\{0,7}["'`]/.source;
export const OPENING_QUOTE = `(?:${PREFIX})?(?:${QUOTE})`;
const OPENING = new RegExp(`(?:${PREFIX})?(${QUOTE})`, 'y');
const REST_OF_STRING = /[^\x01\x02]*/y;
const AFTER_QUOTE =
  /$|[\s\x01\x02,;)}\]]|\/?>|:\\*["'\x02]|\/["'`]|<\/|\\[nr]|\.(?:\s|$|[a-z]{2})|[+:*]+(?:\s|$)|["'`](?:$|[\s\x01,;)}\]])/y;
/** A longer string with no closing quote in sight is taken for something else. */
const MOST_QUOTES = 16;

/** The string that opens at this position, up to the quote that really closes it. */
export function readQuoted(text: string, from: number): Value | undefined {
  OPENING.lastIndex = from;
  const quote = OPENING.exec(text)?.[1];
  if (quote === undefined) return undefined;
  if (quote === KEY_END) return readString(text, OPENING.lastIndex);
  const opened = OPENING.lastIndex - quote.length;
  // Three quotes may also be one, and one that is doubled.
  for (const mark of /^(?:"""|''')$/.test(quote) ? [quote, quote.charAt(0)] : [quote]) {
    const start = opened + mark.length;
    const end = closingQuote(text, start, mark);
    if (end !== -1) return { start, text: text.slice(start, end), form: 'quoted' };
  }
  return undefined;
}

/** The rest of a string of the joined text. */
export const readString = (text: string, start: number): Value => ({
  start,
  text: matchAt(REST_OF_STRING, text, start),
  form: 'quoted',
});

/** Languages escape a quote with a backslash, by doubling it, or as a shell does. Some files forget to. */
function closingQuote(text: string, start: number, quote: string): number {
  const mark = quote.charAt(quote.length - 1);
  const closes = (at: number): boolean => {
    AFTER_QUOTE.lastIndex = at + quote.length;
    return text.startsWith(quote, at) && AFTER_QUOTE.test(text);
  };
  let escaped = -1;
  for (let at = start, seen = 0; seen < MOST_QUOTES && !endsLine(text.charCodeAt(at)); at++) {
    const char = text[at];
    if (char === '\\') {
      if (quote[0] === char && closes(at)) return at;
      if (text[at + 1] === char) at++;
      else if (text[at + 1] === mark) {
        seen++;
        if (closes(++at)) escaped = at;
      }
    } else if (char === mark) {
      seen++;
      if (quote === "'" && text.startsWith(`'\\''`, at)) at += 3;
      else if (quote === "'" && text.startsWith(`'"'"'`, at)) at += 4;
      else if (quote === mark && text[at + 1] === mark) at++;
      else if (closes(at)) return at;
    }
  }
  return escaped;
}

/** Also true past either end of the text. */
const endsLine = (code: number): boolean => !(code > 2) || code === 0x0a || code === 0x0d;

const ELEMENT_TEXT = /(\s{0,80}(?:<!\[CDATA\[(?=([^\n\x01\x02]{1,500}?)\]\]>))?)(?:\2\]\]>)?/y;
const UP_TO_TAG = /[^<\x01\x02]*/y;

/** The text of an XML element. */
export function readElement(text: string, from: number): Value | undefined {
  ELEMENT_TEXT.lastIndex = from;
  const [, lead = '', literal] = ELEMENT_TEXT.exec(text) ?? [];
  const start = from + lead.length;
  const content = literal ?? matchAt(UP_TO_TAG, text, start);
  if (literal === undefined && !text.startsWith('</', start + content.length)) return undefined;
  return { start, text: content.trimEnd(), form: 'quoted' };
}

const LOOKED_BACK = 120;

/** What stands before a position in its line, as far as is worth looking. */
export function lineBefore(text: string, position: number): string {
  let start = position;
  while (position - start < LOOKED_BACK && !endsLine(text.charCodeAt(start - 1))) start--;
  return text.slice(start, position);
}

/** Whether a string with this quote may be open at the end of a line's start. */
export function isWithin(quote: string, before: string): boolean {
  let count = 0;
  for (let at = before.indexOf(quote); at !== -1; at = before.indexOf(quote, at + 1)) count++;
  return before.length === LOOKED_BACK ? count > 0 : count % 2 === 1;
}

const LINE = new RegExp(`[^\\r\\n\\x01\\x02]{0,${JUDGED}}`, 'y');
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
  const quote = QUOTES.find((mark) => lineBefore.endsWith(mark) || isWithin(mark, lineBefore));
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
  const whole = line.replace(/\s+#\s.*$|\s+$/, '');
  // After a lone `#`, or in `{"a": …` and `("…`, what follows is a comment or code.
  if (whole.length <= word.length || /^#$|^[{(]r?["']/.test(word)) return word;
  if (isPassphrase(whole) || /^[A-Za-z]+(?: [A-Za-z]+){1,3}$/.test(whole)) return whole;
  const rest = whole.slice(word.length).trimStart();
  const goesOn = AFTER_VALUE.test(rest) || (/[A-Za-z][a-z]{2}/.test(rest) && isWritten(rest));
  const hasFewSpaces = whole.split(' ').length <= 2 + whole.length / 12;
  return !goesOn && hasFewSpaces && isGenerated(whole) ? whole : word;
}
