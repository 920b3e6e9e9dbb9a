const ESCAPE = /\\x[2-7][\da-f]|[\\%]u00[2-7][\da-f]|&#(?:x0{0,4}[2-7][\da-f]|0{0,4}\d{2,3});/gi;

/** Undoes `\x2e`, `\u002e`, `%u002e`, `&#46;` and `&#x2e;`, where they stand for printable ASCII. */
export function decodeEscapes(text: string): string {
  if (!text.includes('\\') && !text.includes('%') && !text.includes('&#')) return text;
  let result = '';
  let copied = 0;
  ESCAPE.lastIndex = 0;
  // `test` makes no match object, which counts when a text is nothing but escapes.
  while (ESCAPE.test(text)) {
    const end = ESCAPE.lastIndex;
    let start = end - 4;
    while (!'\\%&'.includes(text.charAt(start))) start--;
    const isEntity = text[start] === '&';
    const last = isEntity ? end - 1 : end;
    const code =
      isEntity && text.charCodeAt(start + 2) <= 0x39
        ? Number(text.slice(start + 2, last))
        : hexDigit(text.charCodeAt(last - 2)) * 16 + hexDigit(text.charCodeAt(last - 1));
    if (code < 0x20 || code > 0x7e) continue;
    result += text.slice(copied, start) + String.fromCharCode(code);
    copied = end;
  }
  return result + text.slice(copied);
}

const hexDigit = (char: number): number => (char & 0xf) + (char > 0x39 ? 9 : 0);
