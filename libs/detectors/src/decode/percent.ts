const HEX = new Int8Array(256).fill(-1);
for (let digit = 0; digit < 16; digit++) {
  HEX[digit.toString(16).charCodeAt(0)] = digit;
  HEX[digit.toString(16).toUpperCase().charCodeAt(0)] = digit;
}

/** Undoes percent-encoding of any depth in one pass: what was just written is read again. */
export function decodePercent(text: string): string {
  if (!text.includes('%') || !/%[\da-f]{2}/i.test(text)) return text;
  const bytes = Buffer.from(text);
  const size = bytes.length;
  let length = 0;
  for (let at = 0; at < size; at++) {
    let byte = bytes[at] ?? 0;
    while (length >= 2 && bytes[length - 2] === 0x25) {
      const high = HEX[bytes[length - 1] ?? 0] ?? -1;
      const low = HEX[byte] ?? -1;
      if (high < 0 || low < 0) break;
      byte = high * 16 + low;
      length -= 2;
      // Overlong UTF-8, such as %c0%ae, which lax servers read as ASCII.
      const lead = length > 0 ? (bytes[length - 1] ?? 0) : 0;
      if ((lead & 0xfe) === 0xc0) {
        byte = ((lead & 1) << 6) | (byte & 0x3f);
        length--;
      }
      if (byte === 1 || byte === 2) byte = 3;
    }
    bytes[length++] = byte;
  }
  return bytes.toString('utf8', 0, length);
}
