import { threatScore, type Finding } from '#libs/detectors';
import type { JsonObject } from '#libs/base/json';
import { isTool, type Policy, type PolicyTool } from '#libs/policy';
import type { Objection } from './model.js';

const ONLY_READS = { readOnly: true, destructive: false, openWorld: false };

/** What the caller wrote for the server to act on, as JSON text. */
export const contentOf = (subject: PolicyTool, argumentsText: string): string =>
  subject.kind === 'resource' ? JSON.stringify({ uri: subject.name }) : argumentsText;

export function checkThreat(
  { inspection }: Policy,
  subject: PolicyTool,
  findings: readonly Finding[],
): { objections: Objection[]; threat: JsonObject & { threatScore: number } } {
  const { alertAt, blockAt } = inspection;
  const risk = isTool(subject) ? subject.annotations : ONLY_READS;
  const { total, blocking, parts } = threatScore(findings, risk);
  const threat = { threatScore: total, threatParts: parts, findings, alert: total >= alertAt };
  if (blocking < blockAt) return { objections: [], threat };

  const found = findings
    .filter(({ inDocument }) => !inDocument)
    .map(({ detector, where }) => `${detector.replaceAll('_', ' ')}${where && ` in ${where}`}`)
    .join(', ');
  const reason = `its threat score of ${blocking} reaches the limit of ${blockAt}${found ? `; take out what looks like ${found}` : ', by the risk of the tool alone'}`;
  const observed = inspection.observes(subject);
  return {
    objections: [{ code: 'threat_detected', rule: 'inspect.blockAt', reason, observed }],
    threat,
  };
}
