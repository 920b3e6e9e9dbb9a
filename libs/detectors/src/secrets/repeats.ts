import { isPassphrase } from './human-passwords.js';
import { isGenerated } from './generated.js';
import type { UrlIndex } from './url-index.js';
import type { Span } from './span.js';

/** A value is looked up by its last characters: as many as `roll` remembers. */
const SHORTEST = 8;
const roll = (hash: number, code: number): number => ((hash << 4) ^ code) & 0x3fffffff;
const slotOf = (hash: number): number => (hash ^ (hash >> 12) ^ (hash >> 18)) & 0xfff;
/** For each character of the text. Only a text that is built for it gets near, and the search stays linear. */
const MOST_COMPARED = 64;

/** A word, a name or a small number may stand elsewhere for itself. */
const isDistinctive = (value: string): boolean =>
  value.length >= SHORTEST &&
  ((/[A-Za-z]/.test(value) && /[^A-Za-z_. -]/.test(value)) ||
    isGenerated(value) ||
    isPassphrase(value));

/** The other places where the values of these spans stand. The spans must be in order and apart. */
export function findRepeats(text: string, spans: readonly Span[], links: UrlIndex): Span[] {
  const kinds = new Map<string, string>();
  for (const { kind, start, end } of spans) {
    const value = text.slice(start, end).replace(/^(?:Bearer|Basic|Token|Bot|ApiKey) +/i, '');
    if (!kinds.has(value) && isDistinctive(value)) kinds.set(value, kind);
  }
  if (kinds.size === 0) return [];

  const lengths = new Map<number, Set<number>>();
  const slots = new Uint8Array(0x1000);
  for (const value of kinds.keys()) {
    let hash = 0;
    for (let at = value.length - SHORTEST; at < value.length; at++)
      hash = roll(hash, value.charCodeAt(at));
    lengths.set(hash, (lengths.get(hash) ?? new Set<number>()).add(value.length));
    slots[slotOf(hash)] = 1;
  }

  const repeats: Span[] = [];
  let budget = MOST_COMPARED * text.length;
  for (let nth = 0; nth <= spans.length; nth++) {
    const to = spans[nth]?.start ?? text.length;
    for (let end = (spans[nth - 1]?.end ?? 0) + 1, hash = 0; end <= to; end++) {
      hash = roll(hash, text.charCodeAt(end - 1));
      if (slots[slotOf(hash)] === 0) continue;
      for (const length of lengths.get(hash) ?? []) {
        if ((budget -= length) < 0) return repeats;
        const start = end - length;
        const kind = start < 0 ? undefined : kinds.get(text.slice(start, end));
        if (kind !== undefined && !links.at(start)?.isSigned) repeats.push({ kind, start, end });
      }
    }
  }
  return repeats;
}
