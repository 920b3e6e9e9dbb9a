import { RE2JS } from 're2js';
import type { Interpretations } from './interpretations.js';

interface Pattern {
  /** Why it cannot run. */
  readonly flaw?: string;
  test(text: string): boolean;
  /** Ajv tells patterns apart by this. */
  toString(): string;
}
export type Engine = ((source: string) => Pattern) & { code: string };

const MAX_PATTERN_LENGTH = 2048;

const MAX_SIZE_OF_ALL = 50_000;
const SIZE_OF_LETTERS = 250;
const LETTERS = '\\p{L}\\p{M}\\p{N}\\w';
const SPACES = '\\s\\x0b\\p{Z}\\x{feff}';

/** A counted repeat is compiled as that many copies. For a group, the whole pattern is an upper bound. */
function compiledSize(source: string): number {
  const repeats = [...source.matchAll(/(\)?)\{(?:\d*,)?(\d+),?\}/g)];
  return repeats.reduce(
    (sum, [, group, count]) => sum + Math.min(Number(count), 1000) * (group ? source.length : 1),
    source.length,
  );
}

/** In RE2, `\s` and `\w` are ASCII only. */
function widened(source: string, escape: string, characters: string): string {
  let inClass = false;
  return source.replace(/\\.|[[\]]/gs, (token) => {
    if (token.length === 1) inClass = token === '[';
    return token === escape ? (inClass ? characters : `[${characters}]`) : token;
  });
}

/** Linear-time patterns for one schema, each compiled once. */
export function patternEngine(readings: Interpretations): Engine {
  const patterns = new Map<string, Pattern>();
  let room = MAX_SIZE_OF_ALL;

  function compile(source: string): Pattern {
    const toString = (): string => `/${source}/`;
    const skipped = (flaw: string): Pattern => ({ flaw, test: () => true, toString });
    if (source.length > MAX_PATTERN_LENGTH)
      return skipped(`a pattern is over the limit of ${MAX_PATTERN_LENGTH} characters`);
    // The letters of all scripts are a class of many hundred ranges.
    const size = compiledSize(source) + (source.split('\\w').length - 1) * SIZE_OF_LETTERS;
    if (size > room)
      return skipped(
        `the patterns are over the limit of ${MAX_SIZE_OF_ALL} characters, with repeats written out`,
      );
    room -= size;
    try {
      const translated = widened(RE2JS.translateRegExp(source), '\\s', SPACES);
      const compiled = RE2JS.compile(translated);
      if (!source.includes('\\w')) return { test: (text) => compiled.test(text), toString };
      const inPython = RE2JS.compile(widened(translated, '\\w', LETTERS));
      const test = (text: string): boolean => {
        const matches = inPython.test(text);
        return matches === compiled.test(text) || readings.takesFirstWay('letters')
          ? matches
          : !matches;
      };
      return { test, toString };
    } catch {
      return skipped('RE2 cannot run the pattern');
    }
  }

  const engine = (source: string): Pattern => {
    const pattern = patterns.get(source) ?? compile(source);
    patterns.set(source, pattern);
    return pattern;
  };
  return Object.assign(engine, { code: 're2js' });
}
