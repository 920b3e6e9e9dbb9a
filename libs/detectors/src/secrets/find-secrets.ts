import { PLACEHOLDER } from '../masking/placeholder.js';
import { findAssignments } from './assignments.js';
import { findInCommandLines } from './command-lines.js';
import { findCookies } from './cookies.js';
import { unescapeStrings } from './escaped-strings.js';
import { UrlIndex } from './url-index.js';
import { withoutPresignedPosts } from './presigned-posts.js';
import { findPrivateKeys } from './private-keys.js';
import { findRepeats } from './repeats.js';
import type { Add, Span } from './span.js';
import { findTokens } from './tokens.js';
import { findUrlPasswords } from './url-passwords.js';
import { END } from '../strings.js';

/** How often JSON may have been put into a string of other JSON. */
const DEEPEST = 4;

/**
 * The secrets in a joined text, in order and without overlaps: what its own shape gives away,
 * and a literal value under a name that says so, wherever else it stands too. Examples, and what the client must send back
 * or follow, are left out.
 */
export function findSecrets(text: string): Span[] {
  return search(text.includes('[masked:') ? withoutPlaceholders(text) : text, DEEPEST);
}

const withoutPlaceholders = (text: string): string =>
  text.replace(PLACEHOLDER, ({ length }) => END.repeat(length));

function search(text: string, depth: number): Span[] {
  const unescaped = depth > 0 ? unescapeStrings(text) : undefined;
  if (unescaped) return unescaped.inSource(search(unescaped.text, depth - 1));

  const spans: Span[] = [];
  const add: Add = (kind, start, length) => spans.push({ kind, start, end: start + length });
  const links = new UrlIndex(text);
  findPrivateKeys(text, add);
  findTokens(text, links, add);
  findUrlPasswords(text, add);
  findInCommandLines(text, add);
  findCookies(text, add);
  findAssignments(text, links, add);
  const found = withoutPresignedPosts(text, merge(spans));
  return merge([...found, ...withoutPresignedPosts(text, merge(findRepeats(text, found, links)))]);
}

/** Of spans that start together, the first one found gives the kind. */
function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push(span);
    else if (span.end > last.end) merged[merged.length - 1] = { ...last, end: span.end };
  }
  return merged;
}
