import type { YAMLMap } from 'yaml';
import { plainLines } from '#libs/base/text';
import type { Rate } from '#libs/base/units';
import { resolveAnnotations } from './annotations.js';
import { setInSource } from './edit-source.js';
import type { ToolName } from './model.js';
import type { ToolLimit } from './overrides.js';
import { Policy } from './policy.js';
import { PolicyError, readPolicy, type ReadPolicy } from './read-policy.js';

type Entry = readonly [section: 'tools' | 'overrides', value: string | readonly string[]];

/** Its message follows the name of the rate. */
export class CannotRaise extends Error {}

export interface RaisedLimit {
  readonly source: string;
  /** The limits that a caller would meet before it has the whole of the new rate. */
  readonly warnings: string[];
}

/** Limits go by a tool's name alone. */
export const limitsOfName = (policy: Policy, tool: ToolName): readonly ToolLimit[] =>
  policy.limitsOf({ ...tool, annotations: resolveAnnotations({}) });

/** Compiles the limits of a stored document, and none of its rules. */
export const limitsIn = (json: string): Policy =>
  Policy.fromJson(JSON.stringify({ limits: (JSON.parse(json) as { limits?: unknown }).limits }));

const fingerprintOf = (rates: readonly Rate[]): string =>
  rates
    .map(({ windowMs, limit }) => `${limit}/${windowMs}`)
    .sort()
    .join();

/** Gives one tool a higher rate in one window. Every other limit, comment and line stays as it is. */
export function raiseLimit(source: string, tool: ToolName, rate: Rate): RaisedLimit {
  const read = readPolicy(source);
  const limits = limitsOfName(read.policy, tool);
  checkIsHigher(rate, limits);

  const name = `${tool.server}/${tool.name}`;
  const others = limits.filter((limit) => limit.rate.windowMs !== rate.windowMs);
  const overridden = others.filter(({ rule }) => rule === `limits.overrides.${name}`);
  // An entry in `tools` is the usual way, but its name is a pattern, and it cannot undo a lower one.
  const entries: Entry[] = [
    ...(name.includes('*') ? [] : [['tools', rate.text] as const]),
    ['overrides', [rate.text, ...overridden.map((limit) => limit.rate.text)]],
  ];
  const wanted = fingerprintOf([rate, ...others.map((limit) => limit.rate)]);
  for (const entry of entries) {
    const edited = withEntry(source, read, name, entry);
    const rates = edited && limitsOfName(edited.policy, tool).map((limit) => limit.rate);
    if (!rates || fingerprintOf(rates) !== wanted) continue;
    const next = [{ rule: 'limits.perCaller', rate: read.policy.perCaller }, ...others];
    return { source: edited.source, warnings: next.flatMap((limit) => warningOf(limit, rate)) };
  }
  throw new CannotRaise(
    'cannot be added to the policy as it is written: set it under limits.overrides in an editor',
  );
}

function checkIsHigher(rate: Rate, limits: readonly ToolLimit[]): void {
  const describe = (limit: ToolLimit): string => `${limit.rate.text} (${limit.rule})`;
  const current = limits.find((limit) => limit.rate.windowMs === rate.windowMs);
  if (!current)
    throw new CannotRaise(
      `must have the window of a limit that the tool has: ${limits.map(describe).join(', ')}`,
    );
  if (rate.limit <= current.rate.limit)
    throw new CannotRaise(`must be higher than the limit in force, ${describe(current)}`);
}

/** Undefined unless the new text is a policy that differs in this entry alone. */
function withEntry(
  source: string,
  { yaml, json }: ReadPolicy,
  name: string,
  [section, value]: Entry,
): { source: string; policy: Policy } | undefined {
  const path = ['limits', section, name];
  const text = setInSource(plainLines(source), yaml.contents as YAMLMap, path, value);
  const old = JSON.parse(json) as { limits?: Record<string, object | null> | null };
  const limits = { ...old.limits, [section]: { ...old.limits?.[section], [name]: value } };
  try {
    const edited = readPolicy(text);
    if (edited.json !== JSON.stringify({ ...old, limits })) return undefined;
    const mark = source.startsWith('\uFEFF') ? '\uFEFF' : '';
    const lines = source.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
    return { source: mark + lines, policy: edited.policy };
  } catch (error) {
    if (error instanceof PolicyError) return undefined;
    throw error;
  }
}

function warningOf({ rule, rate }: ToolLimit, raised: Rate): string[] {
  if (rate.limit * raised.windowMs > raised.limit * rate.windowMs) return [];
  const counts = rule === 'limits.perCaller' ? ', since it counts all requests of a caller' : '';
  return [`${rule} (${rate.text}) binds next${counts}; raise it too to keep up ${raised.text}`];
}
