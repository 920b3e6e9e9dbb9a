export const GLOB_HELP =
  'must be a glob whose only wildcards are * within a name and ** for whole folders';

export function isGlob(pattern: string): boolean {
  return (
    /^(?!!)[^?[\]{}\\\p{Cc}]{1,1024}$/u.test(pattern) &&
    pattern.split('/').every((part) => part === '**' || (part !== '..' && !part.includes('**')))
  );
}

/** `*` stands for any run of characters. Matching never backtracks. */
export function compileWildcard(pattern: string): (text: string) => boolean {
  const [prefix = '', ...middle] = pattern.split('*');
  const suffix = middle.pop();
  if (suffix === undefined) return (text) => text === pattern;

  return (text) => {
    if (!text.startsWith(prefix) || !text.endsWith(suffix)) return false;
    let at = prefix.length;
    for (const part of middle) {
      const found = text.indexOf(part, at);
      if (found === -1) return false;
      at = found + part.length;
    }
    return at <= text.length - suffix.length;
  };
}

/** `**` stands for any number of segments. The time is at most parts × segments. */
export function compileGlob(parts: readonly string[]): (segments: readonly string[]) => boolean {
  const matchers = parts.map((part) => (part === '**' ? undefined : compileWildcard(part)));
  return (segments) => {
    // How many segments the parts so far can have consumed, in rising order.
    let ends = [0];
    for (const matches of matchers) {
      const [first] = ends;
      if (first === undefined) return false;
      ends = matches
        ? ends
            .filter((at) => at < segments.length && matches(segments[at] ?? ''))
            .map((at) => at + 1)
        : Array.from({ length: segments.length - first + 1 }, (_, offset) => first + offset);
    }
    return ends.at(-1) === segments.length;
  };
}
