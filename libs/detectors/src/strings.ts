import { clip, endOfString, stringAt } from '#libs/base/json';

/** Ends each string of a joined text. */
export const END = '\x01';
/** Ends a key instead, when the next string is its value. */
export const KEY_END = '\x02';
/** Stands in for either of them within a string, so that no input can forge a boundary. */
export const STAND_IN = '\x03';

const BOUNDARIES = new RegExp(`[${END}${KEY_END}]`, 'g');
/** With its quotes. Nothing that is looked for fits in a shorter string, except a flag such as `-p`. */
const SHORTEST = 5;

/** The strings and keys of a JSON text as one text, so that many small ones cost one search. */
export interface Strings {
  readonly text: string;
  /** Where each one's opening quote is in the JSON. */
  readonly offsets: readonly number[];
}

export const withoutBoundaries = (text: string): string => text.replace(BOUNDARIES, STAND_IN);

export function joinStrings(json: string): Strings {
  const offsets: number[] = [];
  const mayForge = json.includes('\\u000');
  let text = '';
  let batch = '';
  let previousEnd = -1;
  for (let start = json.indexOf('"'); start !== -1;) {
    const end = endOfString(json, start);
    if (end - start >= SHORTEST || (end - start === 4 && json[start + 1] === '-')) {
      if (previousEnd !== -1) batch += isOneColon(json, previousEnd, start) ? KEY_END : END;
      const value = stringAt(json, start, end);
      const safe = mayForge ? withoutBoundaries(value) : value;
      // `join` copies, which lets the pieces go: millions of them kept alive slow the collector.
      if (offsets.length % 2048 === 2047) {
        text += [batch, safe].join('');
        batch = '';
      } else batch += safe;
      offsets.push(start);
      previousEnd = end;
    }
    start = json.charCodeAt(end + 1) === 0x22 ? end + 1 : json.indexOf('"', end);
  }
  return { text: text + batch, offsets };
}

function isOneColon(json: string, from: number, to: number): boolean {
  for (let at = from; at < to; at++) {
    const char = json.charCodeAt(at);
    if (char > 0x20 && char !== 0x3a) return false;
  }
  return true;
}

/** Tells which string of a joined text a position is in. Positions must not go down. */
export class StringCursor {
  index = 0;
  start = 0;
  private at = 0;

  constructor(private readonly text: string) {}

  moveTo(position: number): this {
    const { text } = this;
    let { at } = this;
    for (; at < position; at++) {
      const char = text.charCodeAt(at);
      if (char !== 1 && char !== 2) continue;
      this.index++;
      this.start = at + 1;
    }
    this.at = at;
    return this;
  }
}

/** Tells where in a JSON text a string is. Offsets must not go down. */
export class PathCursor {
  /** Of a key: the object that holds it. */
  readonly steps: (string | number)[] = [];
  isKey = false;
  private at = 0;
  private awaitsKey = false;

  constructor(private readonly json: string) {}

  moveTo(offset: number): this {
    const { json, steps } = this;
    for (; this.at < offset; this.at++) {
      const char = json[this.at];
      if (char === '"') {
        const end = endOfString(json, this.at);
        if (this.awaitsKey) steps[steps.length - 1] = stringAt(json, this.at, end);
        this.awaitsKey = false;
        this.at = end - 1;
      } else if (char === '{' || char === '[') {
        this.awaitsKey = char === '{';
        steps.push(this.awaitsKey ? '' : 0);
      } else if (char === '}' || char === ']') {
        steps.pop();
        this.awaitsKey = false;
      } else if (char === ',') {
        const last = steps[steps.length - 1];
        if (typeof last === 'number') steps[steps.length - 1] = last + 1;
        else this.awaitsKey = true;
      }
    }
    this.isKey = this.awaitsKey;
    return this;
  }

  /** A key that is more than a short name could be the attack or a secret, so it shows as `*`. */
  toString(): string {
    const spell = (step: string | number): string =>
      typeof step === 'number' ? `[${step}]` : `.${PLAIN_NAME.test(step) ? step : '*'}`;
    const parts = this.isKey
      ? [...this.steps.slice(0, -1).map(spell), '.(key)']
      : this.steps.map(spell);
    return clip(parts.join('').replace(/^\./, '') || '(root)', 120);
  }
}

const PLAIN_NAME = /^[$@]?[A-Za-z_-]{1,24}\d{0,3}$/;
