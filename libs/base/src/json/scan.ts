export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
const BACKSLASH = 0x5c;
const COLON = 0x3a;

/** The index after the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  return text.length;
}

/** The index of the comma or bracket that ends the value at `start`, in valid JSON. */
export function endOfValue(text: string, start: number): number {
  let depth = 0;
  let at = start;
  for (; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) at = endOfString(text, at) - 1;
    else if (char === OPEN_OBJECT || char === OPEN_ARRAY) depth++;
    else if (char === COMMA && depth === 0) break;
    else if ((char === CLOSE_OBJECT || char === CLOSE_ARRAY) && depth-- === 0) break;
  }
  return at;
}

export function stringAt(text: string, start: number, end = endOfString(text, start)): string {
  const inner = text.slice(start + 1, end - 1);
  return inner.includes('\\') ? (JSON.parse(text.slice(start, end)) as string) : inner;
}

/** `text` must be a valid JSON object. A value may have spaces around it. */
export function forEachMember(
  text: string,
  visit: (key: string, start: number, end: number) => void,
): void {
  for (let key = text.indexOf('"'); key !== -1;) {
    const keyEnd = endOfString(text, key);
    const start = text.indexOf(':', keyEnd) + 1;
    const end = endOfValue(text, start);
    visit(stringAt(text, key, keyEnd), start, end);
    key = text.indexOf('"', end);
  }
}

/** In valid JSON, at any depth. An empty object or array counts as two. */
export function countValues(text: string): number {
  let values = 1;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) at = endOfString(text, at) - 1;
    else if (char === OPEN_OBJECT || char === OPEN_ARRAY || char === COMMA) values++;
  }
  return values;
}

/** Whether it has more objects, arrays and keys than `limit`. Each takes far more memory than its text. */
export function hasMoreParts(text: string, limit: number): boolean {
  if (text.length <= limit) return false;
  let parts = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) at = endOfString(text, at) - 1;
    else if ((char === OPEN_OBJECT || char === OPEN_ARRAY || char === COLON) && ++parts > limit)
      return true;
  }
  return false;
}
