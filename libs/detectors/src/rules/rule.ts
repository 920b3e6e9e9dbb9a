export interface Rule {
  readonly detector: string;
  readonly score: number;
  /** A pattern without capturing groups. */
  readonly source: string;
  /** Honest text has this too, but no reason to hide it: decoded, it counts as a clear attack. */
  readonly clearIfHidden?: boolean;
}

/** Rules that are searched for together, in one pass. */
export interface RuleSet {
  /** `prose` is lower case with single spaces, `lower` keeps its spacing, `raw` is not folded. */
  readonly reads: 'prose' | 'lower' | 'raw';
  readonly rules: readonly Rule[];
  readonly pattern: RegExp;
  /** A text without this cannot match. */
  readonly needs?: RegExp;
  /** Whether a match that is negated, quoted, described or withdrawn is let off. */
  readonly quotable?: boolean;
}

export const CLEAR = 70;
/** Enough for an alert, and too little to block a call to any tool. */
export const DOUBTFUL = 40;

/** One pattern's source from several, so that each can have a line of its own. */
export const anyOf = (...patterns: RegExp[]): string =>
  patterns.map(({ source }) => source).join('|');

export const anyPattern = (...patterns: RegExp[]): RegExp => new RegExp(anyOf(...patterns));

export function ruleSet(
  options: Omit<RuleSet, 'rules' | 'pattern'>,
  rules: readonly Rule[],
  gate = '',
): RuleSet {
  const alternatives = rules.map(({ source }) => `(${source})`).join('|');
  return { ...options, rules, pattern: new RegExp(`${gate}(?:${alternatives})`, 'g') };
}
