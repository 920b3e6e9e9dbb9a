import { KEY_END } from '../strings.js';
import { readBare } from './bare-values.js';
import { lineBefore, withoutLineLabels } from './lines.js';
import { readElement, readQuoted, readString, type Value } from './values.js';

const QUOTE = `\\\\{0,7}["']`;
const SIGN = `(?:(?:${QUOTE})? {0,3}[=:] {0,3}|\\x02|>)`;
const LABEL = `(?:name|key)${SIGN}`;
const VALUE = `(?:value${SIGN}|<string>)`;

/** Holds at the end of a name that is itself the value of a field called `name` or `key`. */
export const AFTER_LABEL = `(?![\\w./:-])(?<=(${LABEL}(?:${QUOTE}|\\x02)?[\\w./:-]{3,100}))`;
const LABELLED = new RegExp(AFTER_LABEL, 'iy');
/** Other fields may come between the two, but not the start of another pair. */
const VALUE_AFTER = new RegExp(`(?:<\\/\\w+>)?(?:(?!${LABEL})[^{}<]){0,120}?<?${VALUE}`, 'iy');
/** A value that comes first, with no name of its own before it. */
const VALUE_BEFORE = new RegExp(`${VALUE}(?<!${LABEL}[^{}]{0,200})(?=[^{}]*$)`, 'i');
// eslint-disable-next-line no-control-regex
const BETWEEN_FIELDS = /^[\s"',\\\x01]{1,40}$/;

/** The value for the name that ends here, if they are two fields: `{"name": "DB_PASSWORD", "value": "…"}`. */
export function readPair(text: string, nameEnd: number): Value | undefined {
  LABELLED.lastIndex = nameEnd;
  const field = LABELLED.exec(text)?.[1];
  if (field === undefined) return undefined;
  VALUE_AFTER.lastIndex = nameEnd;
  if (VALUE_AFTER.test(text)) return valueAt(text, VALUE_AFTER.lastIndex);
  return valueBefore(text, nameEnd - field.length);
}

function valueAt(text: string, start: number): Value | undefined {
  if (text[start - 1] === KEY_END) return readString(text, start);
  if (text[start - 1] === '>') return readElement(text, start);
  return (
    readQuoted(text, start) ??
    readBare(text, start, lineBefore(text, start).replace(/value\W*$/i, ''), 'bare')
  );
}

function valueBefore(text: string, to: number): Value | undefined {
  const from = Math.max(0, to - 300);
  const match = VALUE_BEFORE.exec(text.slice(from, to));
  const value = match && valueAt(text, from + match.index + match[0].length);
  const between = value ? text.slice(value.start + value.text.length, to) : '';
  return value && BETWEEN_FIELDS.test(withoutLineLabels(between)) ? value : undefined;
}
