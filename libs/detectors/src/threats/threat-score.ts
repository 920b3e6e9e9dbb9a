import type { Finding } from '../finding.js';

/** `THREAT_SCALE` in libs/api-client says these in words. */
export const DEFAULT_THRESHOLDS = { alertAt: 40, blockAt: 70 };

interface Part {
  readonly name: string;
  readonly score: number;
}

export interface ThreatScore {
  /** The sum of the parts, which is compared with `alertAt`. */
  readonly total: number;
  /** The same without what was found in documents, which is compared with `blockAt`. */
  readonly blocking: number;
  readonly parts: Part[];
}

const sum = (parts: readonly Part[]): number => parts.reduce((all, { score }) => all + score, 0);

function strongestOfEach(findings: readonly Finding[]): Part[] {
  const scores = new Map<string, number>();
  for (const { detector, score } of findings)
    scores.set(detector, Math.max(score, scores.get(detector) ?? 0));
  return [...scores].map(([name, score]) => ({ name, score }));
}

/** A tool's own risk alone stays under the alert threshold. */
export function threatScore(
  findings: readonly Finding[],
  tool: { readOnly: boolean; destructive: boolean; openWorld: boolean },
): ThreatScore {
  const risks: Part[] = [];
  if (!tool.readOnly) risks.push({ name: 'tool_writes', score: 5 });
  if (!tool.readOnly && tool.destructive) risks.push({ name: 'tool_destructive', score: 10 });
  if (tool.openWorld) risks.push({ name: 'tool_open_world', score: 5 });
  const parts = [...strongestOfEach(findings), ...risks];
  const outside = strongestOfEach(findings.filter(({ inDocument }) => !inDocument));
  return { total: sum(parts), blocking: sum(outside) + sum(risks), parts };
}
