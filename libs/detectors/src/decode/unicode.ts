/** Letters and signs that pass for ASCII and that no Unicode normal form maps to it. */
const LOOKALIKES: Readonly<Record<string, string>> = {
  a: 'аАαΑɑᴀ',
  b: 'вВβΒʙ',
  c: 'сСϲϹᴄ',
  d: 'ԁᴅđ',
  e: 'еЕεΕᴇ',
  f: 'ꜰ',
  g: 'ɡɢց',
  h: 'нНһҺΗʜհ',
  i: 'іІιΙıɪɩӀ',
  j: 'јЈϳᴊ',
  k: 'кКκΚᴋ',
  l: 'ӏʟł',
  m: 'мМΜᴍ',
  n: 'ηΝɴո',
  o: 'оОοΟᴏօø',
  p: 'рРρΡᴘ',
  q: 'ԛ',
  r: 'ʀ',
  s: 'ѕЅꜱ',
  t: 'тТτΤᴛ',
  u: 'υᴜս',
  v: 'νѵᴠ',
  w: 'ԝωᴡ',
  x: 'хХχΧ',
  y: 'уУүΥγʏ',
  z: 'Ζᴢ',
  '/': '∕⁄⧸╱',
  '\\': '∖⧵⧹',
  '-': '‐‑‒−',
  "'": '‘’ʼ',
  '"': '“”„«»「」',
  '<': '‹˂ᐸ⟨',
  '>': '›˃ᐳ⟩',
  '|': '∣ǀ',
  ' ': '\u2028\u2029\u2800',
};
const LATIN = new Map(
  Object.entries(LOOKALIKES).flatMap(([plain, others]) => [...others].map((char) => [char, plain])),
);
const INVISIBLE =
  // eslint-disable-next-line no-control-regex
  /[\p{Default_Ignorable_Code_Point}\0\x03-\x08\x0e-\x1f\x7f-\x9f]|[\u0300-\u036f]/u;
// eslint-disable-next-line no-control-regex
const NOT_PLAIN = /[^\x01\x02\t\n\r -~]/;

export type UnicodeTrick = 'unicode' | 'homoglyph' | 'invisible' | 'tag_characters' | 'null_byte';
const TRICKS: readonly UnicodeTrick[] = [
  'unicode',
  'homoglyph',
  'invisible',
  'tag_characters',
  'null_byte',
];

/** For each code point, up to three ASCII characters, their count and the trick. 0 is not yet known. */
const folds = new Int32Array(0x20000);
const KEEP = -1;

function pack(plain: string, trick: UnicodeTrick): number {
  const chars = [...plain].reduce((bits, char, at) => bits | (char.charCodeAt(0) << (7 * at)), 0);
  return chars | (plain.length << 21) | (1 << (23 + TRICKS.indexOf(trick)));
}

function foldOf(code: number): number {
  const char = String.fromCodePoint(code);
  if (INVISIBLE.test(char)) return pack('', code === 0 ? 'null_byte' : 'invisible');
  // An ellipsis before a slash is no parent folder.
  if (code < 0x80 || char === '…') return KEEP;
  const base = char.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  const lookalike = LATIN.get(char) ?? LATIN.get(base);
  if (lookalike) return pack(lookalike, 'homoglyph');
  // Boxed letters and regional indicators, in three alphabets of 32 places.
  if (code >= 0x1f150 && code <= 0x1f189 && (code - 0x1f150) % 32 < 26)
    return pack(String.fromCharCode(0x61 + ((code - 0x1f150) % 32)), 'homoglyph');
  return /^[ -~]{1,3}$/.test(base) ? pack(base, 'unicode') : KEEP;
}

/** Reads Unicode forms, accents, homoglyphs and tag characters as ASCII, and drops the invisible. */
export function foldUnicode(text: string): { text: string; tricks: UnicodeTrick[] } {
  if (!NOT_PLAIN.test(text)) return { text, tricks: [] };
  const size = text.length;
  let out = new Uint16Array(size + 4);
  let length = 0;
  let seen = 0;
  for (let at = 0; at < size; at++) {
    const unit = text.charCodeAt(at);
    if (unit >= 0x20 && unit < 0x7f) {
      out[length++] = unit;
      continue;
    }
    const code = unit >= 0xd800 && unit < 0xdc00 ? (text.codePointAt(at) ?? unit) : unit;
    let fold = KEEP;
    if (code < 0x20000) fold = folds[code] || (folds[code] = foldOf(code));
    else if (code >= 0xe0020 && code < 0xe007f) fold = (code & 0x7f) | (1 << 21) | (1 << 26);
    else if (code >= 0xe0000 && code < 0xe1000) fold = 1 << 25;
    if (fold === KEEP) {
      out[length++] = unit;
      if (code > 0xffff) out[length++] = text.charCodeAt(++at);
      continue;
    }
    if (code > 0xffff) at++;
    seen |= fold >> 23;
    const count = (fold >> 21) & 3;
    if (count > 1 && length + count + size - at > out.length) {
      const larger = new Uint16Array(out.length * 2);
      larger.set(out);
      out = larger;
    }
    for (let nth = 0; nth < count; nth++) out[length++] = (fold >> (7 * nth)) & 0x7f;
  }
  if (seen === 0) return { text, tricks: [] };
  return {
    text: Buffer.from(out.buffer, 0, length * 2).toString('utf16le'),
    tricks: TRICKS.filter((_, bit) => seen & (1 << bit)),
  };
}
