/* eslint-disable no-control-regex */
import { KEY_END } from '../strings.js';
import { endsLine } from './lines.js';

/**
 * How a value is written. A `setting` is in a place that holds no code, such as a `.env` line.
 * A `bare` one may be code. One that is only `near` its name may be something else altogether.
 */
export type Form = 'setting' | 'quoted' | 'bare' | 'near';

export interface Value {
  readonly start: number;
  readonly text: string;
  readonly form: Form;
}

export function matchAt(pattern: RegExp, text: string, at: number): string {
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
/** What may follow a closing quote: a separator, a tag, an operator, or the end of a string around it. */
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
export function closingQuote(text: string, start: number, quote: string): number {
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

const ELEMENT_TEXT = /(\s{0,80}(?:<!\[CDATA\[(?=([^\n\x01\x02]{1,500}?)\]\]>))?)(?:\2\]\]>)?/y;
/** It stops at a few `>`, so that names without tags do not each read to the text's end. */
const UP_TO_TAG = /[^<>\x01\x02]*(?:>[^<>\x01\x02]*){0,8}/y;

/** The text of an XML element. */
export function readElement(text: string, from: number): Value | undefined {
  ELEMENT_TEXT.lastIndex = from;
  const [, lead = '', literal] = ELEMENT_TEXT.exec(text) ?? [];
  const start = from + lead.length;
  const content = literal ?? matchAt(UP_TO_TAG, text, start);
  if (literal === undefined && !text.startsWith('</', start + content.length)) return undefined;
  return { start, text: content.trimEnd(), form: 'quoted' };
}
