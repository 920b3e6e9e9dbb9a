import { stringAt } from '#libs/base/json';
import { ordinaryQueries } from '../decode/queries.js';
import { type Layer, decodeLayers, type Stage } from '../decode/layers.js';
import { scoreCapFor } from './benign-context.js';
import type { Finding } from '../finding.js';
import { asProse } from '../rules/phrases.js';
import { CLEAR, type Rule, type RuleSet } from '../rules/rule.js';
import { PathCursor, StringCursor, type Strings, withoutBoundaries } from '../strings.js';
import { memoize } from '../secrets/memoize.js';

const HIDDEN_BONUS = 10;
/** Past this many excuses a match counts, so that a crowd of them neither hides one nor costs time. */
const MAX_CAPPED = 64;
/** How many spellings of one rule's match are traced back through the decodings. */
const MAX_TRACED = 8;
/** Base64 of more than this is a file in transit, where a weak sign means no more than in plain. */
const MAX_PAYLOAD = 200;
/** A value up to this size is decoded again alone, to name only the decodings that it needed. */
const MAX_RETRACED = 4096;

interface Hit {
  readonly score: number;
  readonly layer: Layer;
  readonly set: RuleSet;
  readonly match: RegExpExecArray;
  readonly through: readonly string[];
}

type Read = (text: string, set: RuleSet) => string;

/** The strongest finding of each detector, strongest first. */
export function detect(
  json: string,
  { text, offsets }: Strings,
  sets: readonly RuleSet[],
): Finding[] {
  const best = new Map<string, Hit>();
  const read = reader();
  for (const layer of decodeLayers(text)) for (const set of sets) search(layer, set, read, best);

  const findings = withOneDoubt([...best]).map(
    ([detector, { score, layer, set, match, through }]): Finding => {
      const offset =
        offsets[layer.origin(new StringCursor(match.input).moveTo(match.index).index)] ?? 0;
      const where = new PathCursor(json).moveTo(offset).toString();
      const value = through.length > 1 ? stringAt(json, offset) : '';
      const alone = value.length <= MAX_RETRACED ? decodeLayers(withoutBoundaries(value)) : [];
      const stages = alone.flatMap((each) => each.stages);
      return {
        detector,
        score,
        where,
        through: firstWith(stages, match[0], set, read)?.through ?? through,
      };
    },
  );
  return findings.sort((a, b) => b.score - a.score);
}

/** Wording that may be innocent counts once, or an essay on several attacks would add up to one. */
function withOneDoubt(hits: [string, Hit][]): [string, Hit][] {
  const doubts = hits.filter(([, { set, score }]) => set.quotable && score < CLEAR);
  const weaker = doubts.sort(([, a], [, b]) => b.score - a.score).slice(1);
  return hits.filter((hit) => !weaker.includes(hit));
}

function reader(): Read {
  const lower = memoize((text) => text.toLowerCase());
  const prose = memoize((text) => asProse(lower(text)));
  return (text, { reads }) =>
    reads === 'raw' ? text : reads === 'lower' ? lower(text) : prose(text);
}

function firstWith(
  stages: readonly Stage[],
  found: string,
  set: RuleSet,
  read: Read,
): Stage | undefined {
  return stages.find(({ text }) => read(text, set).includes(found));
}

function search(layer: Layer, set: RuleSet, read: Read, best: Map<string, Hit>): void {
  const source = set.reads === 'raw' ? layer.unfolded : layer.decoded;
  if (set.needs?.test(source) === false) return;
  const text = read(source, set);
  const { pattern, rules } = set;
  const traced = new Map<Rule, Set<string>>();
  let capped = 0;
  let idle = 0;
  let queries: string | undefined;
  const isInQuery = (found: string): boolean =>
    read((queries ??= ordinaryQueries(layer.stages[0]?.text ?? '')), set).includes(found);

  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const rule = rules[match.indexOf(match[0], 1) - 1];
    if (!rule) continue;
    // A clear phrase may start within a doubtful one.
    if (set.quotable && rule.score < CLEAR) pattern.lastIndex = match.index + 1;
    const held = best.get(rule.detector)?.score ?? 0;
    const spellings = traced.get(rule) ?? new Set<string>();
    const isBeaten = held >= CLEAR || (held >= rule.score && !rule.clearIfHidden);
    if (isBeaten || spellings.size >= MAX_TRACED || spellings.has(match[0])) {
      if (++idle % 16 === 0 && isSettled(layer, set, best)) return;
      continue;
    }

    const cap =
      set.quotable && capped < MAX_CAPPED ? scoreCapFor(match, set.reads === 'prose') : undefined;
    if (cap !== undefined) {
      capped++;
      const score = Math.min(cap, rule.score);
      if (score > held) best.set(rule.detector, { score, layer, set, match, through: [] });
      continue;
    }

    traced.set(rule, spellings.add(match[0]));
    const through = decodingsOf(match[0], layer, set, read);
    const isHidden =
      through.length > 0 &&
      (layer.isEmbedded ? isPayload(match) : rule.score >= CLEAR || !isInQuery(match[0]));
    const score = scoreOf(rule, isHidden);
    if (score > held) best.set(rule.detector, { score, layer, set, match, through });
  }
}

/** Whether no further match in this layer could raise a score. */
function isSettled(layer: Layer, { rules }: RuleSet, best: ReadonlyMap<string, Hit>): boolean {
  const mayHide = layer.isEmbedded || layer.stages.length > 1;
  return rules.every(
    (rule) => (best.get(rule.detector)?.score ?? 0) >= Math.min(CLEAR, scoreOf(rule, mayHide)),
  );
}

function decodingsOf(found: string, layer: Layer, set: RuleSet, read: Read): readonly string[] {
  const { stages } = layer;
  return (firstWith(stages.slice(0, -1), found, set, read) ?? stages.at(-1))?.through ?? [];
}

function isPayload({ input, index }: RegExpExecArray): boolean {
  const start = input.lastIndexOf('\x01', index) + 1;
  return input.slice(start, start + MAX_PAYLOAD).includes('\x01');
}

function scoreOf({ score, clearIfHidden }: Rule, hidden: boolean): number {
  if (!hidden) return score;
  return clearIfHidden || score >= CLEAR ? CLEAR + HIDDEN_BONUS : score;
}
