/* eslint-disable no-control-regex */
import { END } from '../strings.js';
import { NEW_LINE } from './lines.js';
import { matchAt, readQuoted, readString, type Value } from './values.js';

const INDENT = `${NEW_LINE}[+-]?[ \\t]{0,40}`;
/** From the end of an item's text to the next item: in brackets, in a YAML block, or in a joined text. */
export const TO_NEXT_ITEM = `(?:["'\\x01]?(?:,(?:${INDENT}| {0,3})|${INDENT}- {1,3})|\\x01)`;
const NEXT = new RegExp(TO_NEXT_ITEM, 'y');
const BARE_IN_BLOCK = /[^\s\x01\x02]{1,500}/y;
const BARE_IN_BRACKETS = /[^\s,\]\x01\x02]{1,500}/y;

/** The item that starts at this position, after `TO_NEXT_ITEM`. */
export function readItem(text: string, start: number): Value {
  if (text[start - 1] === END) return readString(text, start);
  const isInBlock = /- +$/.test(text.slice(Math.max(0, start - 4), start));
  const bare = isInBlock ? BARE_IN_BLOCK : BARE_IN_BRACKETS;
  return readQuoted(text, start) ?? { start, text: matchAt(bare, text, start), form: 'bare' };
}

/** The item after the one whose text ends at this position. */
export function nextItem(text: string, end: number): Value | undefined {
  NEXT.lastIndex = end;
  return NEXT.test(text) ? readItem(text, NEXT.lastIndex) : undefined;
}
