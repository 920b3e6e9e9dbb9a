/* eslint-disable no-control-regex */
import { KEY_HEADER } from '../redaction/secret-patterns.js';
import { isRandom } from './randomness.js';
import type { Add } from './span.js';

const HEADER = new RegExp(KEY_HEADER.source, 'g');
/** What may stand between two lines of a key: fields, line numbers, quotes and operators. */
const LONGEST_GAP = 160;
const PART = new RegExp(
  `[^]{0,${LONGEST_GAP}}?(?:(-----(?:END|BEGIN) [A-Z\\d ]{0,60}-----)|([A-Za-z\\d+/]{16}[A-Za-z\\d+/=]*))`,
  'y',
);
/** A header alone is common in code that reads keys, and documentation shows a few characters more. */
const SHORTEST_BODY = 36;
const LAST_LINE = /[\n\x01\x02]([A-Za-z\d+/=]{4,15})(?=[\r\n\x01])/g;
/** A whole PEM file in base64, as Kubernetes keeps it. */
const ENCODED = /LS0tLS1CRUdJTi[A-Za-z\d+/]{100}[A-Za-z\d+/=]*/g;

type Line = readonly [start: number, length: number];

/** PEM and PGP private keys, even those that are cut short at either end. */
export function findPrivateKeys(text: string, add: Add): void {
  if (text.includes('LS0tLS1'))
    for (const { 0: encoded, index } of text.matchAll(ENCODED))
      if (KEY_HEADER.test(atob(encoded.slice(0, 100)))) add('private_key', index, encoded.length);
  if (!text.includes('PRIVATE KEY')) return;

  let searched = 0;
  HEADER.lastIndex = 0;
  for (let header = HEADER.exec(text); header; header = HEADER.exec(text)) {
    const { lines, end, isClosed } = readBody(text, HEADER.lastIndex);
    findEnds(text.slice(searched, header.index), searched, add);
    searched = HEADER.lastIndex = end;
    const key = text.slice(header.index, end);
    const size = lines.reduce((sum, [, length]) => sum + length, 0);
    if (size < SHORTEST_BODY || key.includes('EXAMPLE')) continue;
    if (isClosed && !/[\x01\x02]/.test(key)) {
      add('private_key', header.index, end - header.index);
      continue;
    }
    // A span must stay within one string, and other text may follow a key that has no end.
    for (const [start, length] of lines) add('private_key', start, length);
    const [start = 0, length = 0] = lines.at(-1) ?? [];
    const rest = text.slice(start + length, end);
    for (const { 1: line = '', index } of rest.matchAll(LAST_LINE))
      add('private_key', start + length + index + 1, line.length);
  }
  findEnds(text.slice(searched), searched, add);
}

const FOOTER = /-----END [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/g;
const ESCAPED_BREAK = /\\{1,8}[rn]/g;
/** Base64 that ends a line or a string, or that a space parts from more of it. */
const LINE_END =
  /(?<![A-Za-z\d+/])[A-Za-z\d+/]{2}[A-Za-z\d+/]*={0,2}(?=[ \t]{0,8}[\r\n\x01]|["'`](?! ?:)| [A-Za-z\d+/]{16}| -----END)/g;
/** PEM wraps at 64 characters, and OpenSSH at 70. */
const ADDED_IN_DIFF = /^\+(?:(?:.{4})+|.{70})$/;

/** Keys whose header is out of sight, as in the tail of a file or in a diff. */
function findEnds(text: string, offset: number, add: Add): void {
  let from = 0;
  for (const { 0: footer, index } of text.matchAll(FOOTER)) {
    const before = text
      .slice(from, index + footer.length)
      .replace(ESCAPED_BREAK, ({ length }) => '\n'.repeat(length));
    for (const [start, length] of linesUpTo(before, index - from))
      add('private_key', offset + from + start, length);
    from = index + footer.length;
  }
}

function linesUpTo(text: string, footer: number): Line[] {
  const lines: Line[] = [];
  let next = footer;
  let isKey = false;
  for (const { 0: whole, index } of [...text.matchAll(LINE_END)].reverse()) {
    const end = index + whole.length;
    if (next - end > LONGEST_GAP) break;
    const run = ADDED_IN_DIFF.test(whole) ? whole.slice(1) : whole;
    // A key's padding and comment are not random, but they fill a line.
    const isBody = run.length >= 16 && (isRandom(run) || /^(?=.*[a-z])(?=.*[A-Z]).{64}/.test(run));
    // Only the last line is short, and the checksum that PGP puts after it.
    const isLast = !isKey && lines.length < 2 && !/[A-Za-z] $/.test(text.slice(index - 2, index));
    if (/^x{16}/i.test(run) || !(isBody || isLast)) continue;
    isKey ||= isBody || (run.length % 4 === 0 && (run.endsWith('=') || isRandom(run)));
    lines.push([end - run.length, run.length]);
    next = index;
  }
  return isKey ? lines : [];
}

function readBody(text: string, from: number): { lines: Line[]; end: number; isClosed: boolean } {
  const lines: Line[] = [];
  let end = from;
  PART.lastIndex = from;
  for (let part = PART.exec(text); part; part = PART.exec(text)) {
    const { 1: edge, 2: run = '' } = part;
    if (edge?.includes('END')) return { lines, end: PART.lastIndex, isClosed: true };
    const start = PART.lastIndex - run.length;
    if (edge !== undefined || start - end > LONGEST_GAP) break;
    if (!isRandom(run) || /^x{16}/i.test(run)) continue;
    lines.push([start, run.length]);
    end = PART.lastIndex;
  }
  return { lines, end, isClosed: false };
}
