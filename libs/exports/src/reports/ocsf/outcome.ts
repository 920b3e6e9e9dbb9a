import type { EventView } from '#libs/contracts/events';
import type { JsonObject } from '#libs/base/json';
import { textOf } from './values.js';

const SUCCESSES = ['success', 'allow', 'intact', 'approved', 'used'];
const REFUSALS = ['deny', 'refused', 'withheld'];
const FAILURES = [...REFUSALS, 'failure', 'tool_error', 'rpc_error', 'not_run', 'broken', 'lost'];

const SEVERITIES = { Informational: 1, Low: 2, Medium: 3, High: 4, Critical: 5 } as const;

function statusOf(outcome: string): [id: number, caption: string] {
  if (SUCCESSES.includes(outcome)) return [1, 'Success'];
  if (FAILURES.includes(outcome)) return [2, 'Failure'];
  return outcome === 'unknown' ? [0, 'Unknown'] : [99, outcome];
}

function severityOf({ type, alert }: EventView, outcome: string): keyof typeof SEVERITIES {
  if (outcome === 'broken' || type === 'audit.head_mismatch' || type === 'audit.intake_rejected')
    return 'Critical';
  if (alert === true || type === 'audit.gap') return 'High';
  if (
    REFUSALS.includes(outcome) ||
    type === 'tool.changed' ||
    type === 'server.certificate_expiring' ||
    type === 'flow.marked'
  )
    return 'Medium';
  return FAILURES.includes(outcome) ? 'Low' : 'Informational';
}

/** How the event ended, and how much that matters. */
export function outcomeOf(view: EventView): JsonObject {
  const outcome = textOf(view.outcome) ?? 'unknown';
  const [id, status] = statusOf(outcome);
  const severity = severityOf(view, outcome);
  return {
    status_id: id,
    status,
    status_code: textOf(view.code) ?? outcome,
    status_detail: textOf(view.reason) ?? textOf(view.cause) ?? textOf(view.error),
    severity_id: SEVERITIES[severity],
    severity,
  };
}
