/* eslint-disable no-control-regex */
import { skipCharacters } from '../json-string.js';
import { END, KEY_END, withoutBoundaries } from '../strings.js';
import type { Span } from './span.js';

export interface Unescaped {
  readonly text: string;
  /** Where spans of `text`, in order, are in the text that it was made from. */
  inSource(spans: readonly Span[]): Span[];
}

const BEFORE_STRING = /[\s\x01\x02[{(,:=\ufeff→|]/;
const AFTER_STRING = /[\s\x01\x02\]}),:;]/;
/** A bounded number at a time, since the engine keeps a stack entry for each. */
const ESCAPES = /(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*){1,1000}/y;
/** With its quotes. A shorter string holds no secret. */
const SHORTEST = 10;
/** A string without an end is taken for one that was cut short only if it is this long. */
const SHORTEST_CUT = 64;

/**
 * Decodes the double-quoted strings that hold escapes, so that a file reads the same within JSON
 * as it does alone. KEY_END and END take the place of their quotes. Nothing if there are none.
 */
export function unescapeStrings(source: string): Unescaped | undefined {
  const pieces: string[] = [];
  /** Where copied and decoded stretches start in turn, in the new text and in the source. */
  const starts = [0];
  const sourceStarts = [0];
  let length = 0;
  let copied = 0;
  let searched = 0;
  for (let at = source.indexOf('\\'); at !== -1; at = source.indexOf('\\', searched)) {
    const open = quoteBefore(source, at, searched);
    const end = open === -1 ? at : endOfEscapes(source, at);
    const isClosed = source[end] === '"';
    searched = isClosed ? end + 1 : Math.max(end, at + 2);
    const isString = isClosed
      ? end - open + 1 >= SHORTEST && AFTER_STRING.test(source[end + 1] ?? END)
      : end - at > SHORTEST_CUT && source[end] !== '\\' && source.slice(at, end).includes('\\n');
    if (!isString) continue;
    const decoded = decode(source.slice(open + 1, end));
    pieces.push(source.slice(copied, open), KEY_END, decoded, isClosed ? END : '');
    length += open - copied + 1;
    starts.push(length, length + decoded.length);
    sourceStarts.push(open + 1, end);
    length += decoded.length + Number(isClosed);
    copied = end + Number(isClosed);
  }
  if (pieces.length === 0) return undefined;
  pieces.push(source.slice(copied));

  const inSource = (spans: readonly Span[]): Span[] => {
    let stretch = 0;
    let at = 0;
    let sourceAt = 0;
    const moveTo = (position: number): number => {
      while ((starts[stretch + 1] ?? Infinity) <= position) {
        at = starts[++stretch] ?? 0;
        sourceAt = sourceStarts[stretch] ?? 0;
      }
      const count = position - at;
      sourceAt = stretch % 2 === 1 ? skipCharacters(source, sourceAt, count) : sourceAt + count;
      at = position;
      return sourceAt;
    };
    return spans.map(({ kind, start, end }) => ({ kind, start: moveTo(start), end: moveTo(end) }));
  };
  return { text: pieces.join(''), inSource };
}

/** The quote that opens a string around this position, or -1. */
function quoteBefore(text: string, position: number, limit: number): number {
  for (let at = position - 1; at >= limit; at--) {
    const code = text.charCodeAt(at);
    if (code === 0x22) return at === 0 || BEFORE_STRING.test(text.charAt(at - 1)) ? at : -1;
    if (code < 0x20) break;
  }
  return -1;
}

/** Where a string's valid content ends, from one of its escapes on. */
function endOfEscapes(text: string, from: number): number {
  let end = from;
  for (ESCAPES.lastIndex = from; ESCAPES.test(text);) end = ESCAPES.lastIndex;
  return end;
}

function decode(escaped: string): string {
  const decoded = JSON.parse(`"${escaped}"`) as string;
  return escaped.includes('\\u000') ? withoutBoundaries(decoded) : decoded;
}
