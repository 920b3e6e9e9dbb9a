import { type Rule, type RuleSet, ruleSet } from './rule.js';

export interface Phrase extends Rule {
  readonly openers: readonly string[];
}

/**
 * One of the literal `openers` (split by `|`), then one of the `rests`.
 * In a rest, `…40` is up to 40 characters of the same sentence.
 */
export function phrase(
  detector: string,
  score: number,
  openers: string,
  ...rests: string[]
): Phrase {
  const rest = rests.join('|').replace(/…(\d+)/g, '(?:[^.\\x01\\x02]|\\.(?! )){0,$1}?');
  return {
    detector,
    score,
    openers: openers.split('|'),
    source: `(?:${openers})(?:${rest})`,
  };
}

/** The words as a tree of their letters, which a regular expression rules out in a few steps. */
function tree(words: readonly string[]): string {
  if (words.includes('')) return '';
  const branches = [...new Set(words.map((word) => word.charAt(0)))].map(
    (letter) =>
      letter + tree(words.filter((word) => word.startsWith(letter)).map((word) => word.slice(1))),
  );
  return branches.length === 1 ? branches.join('') : `(?:${branches.join('|')})`;
}

/** The phrases are only tried at the start of a word that opens one of them. */
export function phraseSet(phrases: readonly Phrase[]): RuleSet {
  const gate = `\\b(?=${tree(phrases.flatMap(({ openers }) => openers))})`;
  return ruleSet({ reads: 'prose', quotable: true }, phrases, gate);
}

const PROSE = Uint8Array.from({ length: 128 }, (_, code) =>
  /[\s_*+]/.test(String.fromCharCode(code)) ? 0x20 : code,
);

/** Lower-case text with one space for each run of spacing or emphasis, so padding hides nothing. */
export function asProse(lower: string): string {
  const bytes = Buffer.from(lower);
  const size = bytes.length;
  let length = 0;
  let previous = 0;
  for (let at = 0; at < size; at++) {
    let byte = bytes[at] ?? 0;
    if (byte < 128) byte = PROSE[byte] ?? 0;
    // JSON within a string spells its line breaks and tabs with a backslash.
    if (previous === 0x5c && (byte === 0x6e || byte === 0x72 || byte === 0x74)) {
      byte = 0x20;
      previous = bytes[--length - 1] ?? 0;
    }
    bytes[length] = byte;
    length += Number(byte !== 0x20) | Number(previous !== 0x20);
    previous = byte;
  }
  return bytes.toString(size === lower.length ? 'latin1' : 'utf8', 0, length);
}
