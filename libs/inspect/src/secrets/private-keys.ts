/* eslint-disable no-control-regex */
import { KEY_HEADER } from '../secret-patterns.js';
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

/** PEM and PGP private keys, even those that are cut short. */
export function findPrivateKeys(text: string, add: Add): void {
  if (text.includes('LS0tLS1'))
    for (const { 0: encoded, index } of text.matchAll(ENCODED))
      if (KEY_HEADER.test(atob(encoded.slice(0, 100)))) add('private_key', index, encoded.length);
  if (!text.includes('PRIVATE KEY')) return;

  HEADER.lastIndex = 0;
  for (let header = HEADER.exec(text); header; header = HEADER.exec(text)) {
    const { lines, end, isClosed } = readBody(text, HEADER.lastIndex);
    HEADER.lastIndex = end;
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
