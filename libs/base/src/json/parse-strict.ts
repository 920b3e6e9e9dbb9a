import { clip } from './clip.js';
import { mapBetweenStrings } from './map-strings.js';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  endOfString,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  stringAt,
} from './scan.js';

export type JsonFault = 'malformed' | 'duplicate_key' | 'too_deep';

export class JsonError extends Error {
  constructor(
    readonly fault: JsonFault,
    message: string,
  ) {
    super(message);
  }
}

/** `JSON.parse`, but it refuses what parsers read differently or choke on. */
export function parseStrict(text: string, maxDepth: number): unknown {
  try {
    checkStructure(text, maxDepth);
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // V8's own message can quote the input, which may hold a secret.
    const position = /position \d+/.exec(error.message)?.[0];
    throw new JsonError('malformed', `the JSON is malformed${position ? ` at ${position}` : ''}`);
  }
}

function checkStructure(text: string, maxDepth: number): void {
  const open: (Set<string> | undefined)[] = [];
  let keysAwaitingNext: Set<string> | undefined;

  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) {
      const end = endOfString(text, at);
      if (keysAwaitingNext) {
        const key = stringAt(text, at, end);
        if (keysAwaitingNext.has(key)) {
          throw new JsonError(
            'duplicate_key',
            `the key ${JSON.stringify(clip(key))} is a duplicate`,
          );
        }
        keysAwaitingNext.add(key);
        keysAwaitingNext = undefined;
      }
      at = end - 1;
    } else if (char === OPEN_OBJECT || char === OPEN_ARRAY) {
      keysAwaitingNext = char === OPEN_OBJECT ? new Set() : undefined;
      if (open.push(keysAwaitingNext) > maxDepth) {
        throw new JsonError('too_deep', `the JSON is nested past the depth limit of ${maxDepth}`);
      }
    } else if (char === CLOSE_OBJECT || char === CLOSE_ARRAY) {
      open.pop();
      keysAwaitingNext = undefined;
    } else if (char === COMMA) {
      keysAwaitingNext = open.at(-1);
    }
  }
}

const LONG_INTEGER = /(?<![\d.eE+-])-?\d{16,40}(?![\d.eE])/g;

export const mayHoldBigints = (text: string): boolean => /\d{16}/.test(text);

/** Parses valid JSON, with a `bigint` for each integer that a double would round. `parsed` is what `JSON.parse` made of it. */
export function exactValue(text: string, parsed?: unknown): unknown {
  if (!mayHoldBigints(text)) return parsed ?? JSON.parse(text);

  const marker = `integer-${crypto.randomUUID()}:`;
  const quoteUnsafe = (digits: string): string =>
    Number.isSafeInteger(Number(digits)) ? digits : `"${marker}${digits}"`;
  const marked = mapBetweenStrings(text, (part) => part.replace(LONG_INTEGER, quoteUnsafe));
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(marker)
      ? BigInt(value.slice(marker.length))
      : value,
  );
}
