interface Alphabet {
  readonly name: string;
  readonly bits: number;
  readonly values: Int8Array;
  /** Fewer characters than this are too often text by chance. */
  readonly shortest: number;
}

function alphabet(name: string, bits: number, shortest: number, ...spellings: string[]): Alphabet {
  const values = new Int8Array(0x10000).fill(-1);
  for (const digits of spellings)
    [...digits].forEach((digit, value) => (values[digit.charCodeAt(0)] = value));
  return { name, bits, values, shortest };
}

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
export const BASE64 = alphabet('base64', 6, 10, `${LETTERS}+/`, `${LETTERS}-_`);
export const HEX = alphabet('hex', 4, 16, '0123456789abcdef', '0123456789ABCDEF');

/** A run that turns to binary still counts if it began with this much text. */
const ENOUGH_TEXT = 24;
/** The ends of a run may be words that only touch it. */
const EDGE = 64;

export interface Embedded {
  /** The decoded runs, as a joined text. */
  readonly text: string;
  /** Where each run began in the outer text. */
  readonly starts: readonly number[];
  /** The outer text without the middle of each long run, which need not be searched twice. */
  readonly rest: string;
}

/** Decodes the runs that hold UTF-8 text. Each other run is dropped at its first binary byte. */
export function decodeEmbedded(text: string, { bits, values, shortest }: Alphabet): Embedded {
  const size = text.length;
  const out = Buffer.allocUnsafe(size);
  const starts: number[] = [];
  let length = 0;
  let probed = 0;
  let rest = '';
  let copied = 0;

  for (let start = 0; start + shortest <= size;) {
    // Looking from the far end skips most of an ordinary text.
    let probe = start + shortest - 1;
    const known = Math.max(start, probed);
    probed = probe + 1;
    while (probe >= known && (values[text.charCodeAt(probe)] ?? -1) >= 0) probe--;
    if (probe >= known) {
      start = probe + 1;
      continue;
    }

    const first = length;
    let at = start;
    let lineStart = start;
    let held = 0;
    let heldBits = 0;
    let owed = 0;
    let binary = false;
    for (; at < size; at++) {
      const value = values[text.charCodeAt(at)] ?? -1;
      if (value < 0) {
        const wraps = heldBits === 0 && at - lineStart >= 60;
        if (wraps && text[at] === '\r') at++;
        if (!wraps || text[at] !== '\n') break;
        lineStart = at + 1;
        continue;
      }
      held = ((held << bits) | value) & 0xffff;
      heldBits += bits;
      if (heldBits < 8) continue;
      heldBits -= 8;
      const byte = (held >> heldBits) & 0xff;
      if (owed > 0) {
        binary = (byte & 0xc0) !== 0x80;
        owed--;
      } else if (byte >= 0x80) {
        binary = byte < 0xc2 || byte > 0xf4;
        owed = byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : 1;
      } else if (byte < 0x20) {
        // A single null passes, which also lets UTF-16 through.
        binary = byte === 0 ? length === first || out[length - 1] === 0 : byte < 9 || byte > 13;
      }
      if (binary) break;
      out[length++] = byte;
    }

    if (!binary || length - first >= ENOUGH_TEXT) {
      starts.push(start);
      out[length++] = 1;
      if (at - start > 4 * EDGE) {
        rest += text.slice(copied, start + EDGE);
        copied = at - EDGE;
      }
    } else length = first;
    // After binary, a run may begin anew behind a sign, as in a URL's path or a prefixed name.
    if (binary) {
      if (length === first) at = start;
      for (; at < size; at++) {
        const value = values[text.charCodeAt(at)] ?? -1;
        if (value < 0 || value >= 62) break;
      }
    }
    start = at + 1;
  }
  return { text: out.toString('utf8', 0, length), starts, rest: rest + text.slice(copied) };
}
