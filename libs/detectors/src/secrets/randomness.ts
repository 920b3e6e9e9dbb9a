/**
 * The bits that a letter costs after another, as hexadecimal digits: minus the logarithm of how
 * often the pair occurs among 19,500 words of source code and documentation. A row is the first
 * letter and a column the second, from a to z; the edge of a word comes before a.
 */
const LETTER_PAIRS = Uint8Array.from(
  [
    'c45344555476545548434565788', // edge
    '4854497595a6353b5a343567868', // a
    '43666378846927747a44649a95a', // b
    '4385738a35a448928b46359aa7b', // c
    '14776277a39967848b65758997c', // d
    '2574366697a955386733486757a', // e
    '34777348a2aa49739b4654b9a6b', // f
    '1598938554aa67558c457599b89', // g
    '338982b9a39967738a5645aab6b', // h
    '55645555baa8452369543a5c7c6', // i
    '338762b96596777368737376989', // j
    '2477627783a85765897455a697a', // k
    '33875278a3a848837c955579c4b', // l
    '32587289c39865843a85759aa7a', // m
    '34844463849778658a84366ab7a', // n
    '46655866a68644255b355455889', // o
    '3397738864c937934b35459996b', // p
    '36987889b89b497888668196999', // q
    '3386627693c675647b544678b5c', // r
    '15a5838954b7678558843598a6b', // s
    '2496828943ba68847c4455a8a5a', // t
    '55456475c5b844374c33399b8a9', // u
    '4397a1a8a2ba88848c87989aa9c', // v
    '3398739843a869438a4489a698c', // w
    '2474646a749a65873b86389a569', // x
    '16777587a5aa65564c745887a88', // y
    '337a717a73b867648a667688976', // z
  ].join(''),
  (digit) => parseInt(digit, 16),
);
const EDGE = 0;
const pair = (first: number, second: number): number => LETTER_PAIRS[first * 27 + second] ?? 0;

const [LOWER, UPPER, DIGIT, SYMBOL] = [0, 1, 2, 3];
/** The bits for going from one class of character (row) to another, in the order above. */
const CLASS_CHANGES = [
  [0, 2.5, 7, 1],
  [0, 0, 6, 1],
  [4, 4, 4, 2],
  [0.5, 1.5, 6, 2],
];
/** A word in capitals costs this once, and again if small letters follow at once. */
const CAPITALS = 3;

function classOf(code: number): number {
  if (code >= 0x61 && code <= 0x7a) return LOWER;
  if (code >= 0x41 && code <= 0x5a) return UPPER;
  return code >= 0x30 && code <= 0x39 ? DIGIT : SYMBOL;
}

const SYMBOLS = Float32Array.from({ length: 128 }, (_, code) => {
  const char = String.fromCharCode(code);
  if ('._- '.includes(char)) return 2.5;
  return '(),/:'.includes(char) ? 4.5 : `[]'"=;$`.includes(char) ? 6 : 10;
});

/** How many bits it takes to spell this as words, names or code. Random text takes far more. */
function bitsAsWriting(text: string): number {
  let bits = 0;
  let before = SYMBOL;
  let letterBefore = EDGE;
  let capitals = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = classOf(code);
    const letter = kind <= UPPER ? code & 0x1f : EDGE;
    if (letterBefore !== EDGE && (letter === EDGE || (before === LOWER && kind === UPPER))) {
      bits += pair(letterBefore, EDGE);
      letterBefore = EDGE;
    }
    if (letter !== EDGE) bits += pair(letterBefore, letter);
    if (kind === SYMBOL) bits += SYMBOLS[code] ?? 0;
    if ((kind === UPPER && capitals === 1) || (kind === LOWER && capitals > 1)) bits += CAPITALS;
    bits += CLASS_CHANGES[before]?.[kind] ?? 0;
    capitals = kind === UPPER ? capitals + 1 : 0;
    before = kind;
    letterBefore = letter;
  }
  return letterBefore === EDGE ? bits : bits + pair(letterBefore, EDGE);
}

/** What generators draw from, and the bits for each character that nearly all their texts of 12 exceed. */
const ALPHABETS: readonly (readonly [alphabet: RegExp, bits: number])[] = [
  [/^\d+$/, 3],
  [/^(?:[\da-f-]+|[\dA-F-]+)$/, 4.4],
  [/^[a-z]+$/, 4.8],
  [/^[A-Z]+$/, 5.1],
  [/^(?:[a-z\d]+|[A-Z\d]+)$/, 5.4],
  [/^[\w+/-]+={0,2}$/, 6.2],
  [/^[ -~]+$/, 6.4],
];
/** No word mixes digits with only these letters. */
const HEX = /^(?=.{0,20}\d)(?=.{0,20}[a-f])[\da-f]{8,200}$/i;
const SHORTEST = 8;
const USUAL = 12;
const SAMPLE = 96;

/** Whether a text looks drawn at random, and not written. */
export function isRandom(text: string): boolean {
  if (text.length < SHORTEST) return false;
  if (HEX.test(text)) return true;
  const sample = text.slice(0, SAMPLE);
  const bits = ALPHABETS.find(([alphabet]) => alphabet.test(sample))?.[1] ?? Infinity;
  const { length } = sample;
  // A short text says little, and a long random one keeps close to its mean: both must show more.
  const margin = length < USUAL ? 3 * (USUAL - length) : length - Math.sqrt(USUAL * length);
  return bitsAsWriting(sample) > bits * length + margin;
}

/** Whether a text of any length reads as common words. */
export const isWritten = (text: string): boolean => bitsAsWriting(text) < 5.5 * text.length;
