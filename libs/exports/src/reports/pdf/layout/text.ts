import { spellOut } from '#libs/base/text';
import { hasGlyph } from './fonts.js';

/** What leaves no mark, turns text around, piles marks over other lines, or poses as an escape. */
const MISLEADING =
  /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]|(?<=\p{M}{3})\p{M}|<(?=U\+[\dA-F]{4,6}>)/gu;
const ESCAPE_OR_LETTER = /<U\+[\dA-F]{4,6}>|\P{M}\p{M}*|\p{M}+/gu;

/** Text in which every character can be seen for what it is. */
export function printable(text: string): string {
  return text
    .replace(MISLEADING, spellOut)
    .replace(/[^ -~]/gu, (found) =>
      hasGlyph(found.codePointAt(0) ?? 0) ? found : spellOut(found),
    );
}

/** Breaks at spaces, and inside a word that is longer than a line, but never inside an escape. */
export function wrap(text: string, width: number, measure: (text: string) => number): string[] {
  const lines: string[] = [];
  let [line, used] = ['', 0];
  const piecesOf = (word: string, finer: readonly RegExp[]): string[] => {
    const [pattern, ...rest] = finer;
    if (!pattern || measure(word.trimEnd()) <= width) return [word];
    return (word.match(pattern) ?? []).flatMap((piece) => piecesOf(piece, rest));
  };
  const breaks = [/[^ ]+ ?| /g, /[^/@_-]+[/@_-]?|./gu, ESCAPE_OR_LETTER];
  for (const piece of piecesOf(text, breaks)) {
    if (line && used + measure(piece.trimEnd()) > width) {
      lines.push(line.trimEnd());
      [line, used] = ['', 0];
    }
    line += piece;
    used += measure(piece);
  }
  return [...lines, line.trimEnd()];
}
