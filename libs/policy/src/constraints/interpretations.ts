export type Rewrite = (text: string) => string;

const MAX_READINGS = 64;
/** NFKC can make a text 18 times longer, so the total is bounded too. */
const MAX_TOTAL_LENGTH = 128 * 1024;
const OVERLONG_UTF8 = /%c[01]%[0-9a-f]{2}|%e0%[89][0-9a-f]|%f0%8[0-9a-f]/i;
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** Lenient, as servers are: one malformed escape does not shield the rest. */
function percentDecode(text: string): string {
  return text.replace(/(?:%[0-9a-f]{2})+|%u([0-9a-f]{4})/gi, (run, unit?: string) =>
    unit
      ? String.fromCharCode(parseInt(unit, 16))
      : utf8.decode(Uint8Array.from(run.slice(1).split('%'), (hex) => parseInt(hex, 16))),
  );
}

const REWRITES: readonly Rewrite[] = [
  percentDecode,
  (text) => text.normalize('NFKC'),
  (text) => text.replaceAll('\\', '/'),
  (text) =>
    text
      .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
      .split('/')
      .map((segment) => segment.trim())
      .join('/'),
];

export const TOO_ENCODED = `is encoded in an invalid way, or past the limit of ${MAX_READINGS} readings or ${MAX_TOTAL_LENGTH} characters in all of them; write it plainly`;

/**
 * Everything that a server might take `text` for, by any of the rewrites in any order and any
 * number of times. Undefined if that cannot be told within bounds.
 */
export function interpretationsOf(text: string, ...more: Rewrite[]): string[] | undefined {
  if (/^[\w./-]*$/.test(text) && more.length === 0) return [text];
  const readings = new Set([text]);
  let total = 0;
  for (const reading of readings) {
    total += reading.length;
    if (readings.size > MAX_READINGS || total > MAX_TOTAL_LENGTH) return undefined;
    if (OVERLONG_UTF8.test(reading)) return undefined;
    for (const rewrite of [...REWRITES, ...more]) readings.add(rewrite(reading));
  }
  return [...readings];
}

/** The names in a path once `.` and `..` are resolved. A relative path keeps its leading `..`. */
export function segmentsOf(path: string): string[] {
  const segments: string[] = [];
  for (const segment of path.split('/')) {
    if (segment === '' || segment === '.') continue;
    if (segment !== '..') segments.push(segment);
    else if (segments.length > 0 && segments.at(-1) !== '..') segments.pop();
    else if (!path.startsWith('/')) segments.push(segment);
  }
  return segments;
}

export function normalizePath(path: string): string {
  return (path.startsWith('/') ? '/' : '') + segmentsOf(path).join('/');
}
