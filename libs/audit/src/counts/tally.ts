import { isCall, isRejection, type EventType } from '#libs/contracts/event-types';
import type { AuditEvent, EventFields } from '#libs/contracts/events';
import type { AuditCount } from '#libs/database';
import { searchKey } from '../record.js';
import { MINUTE, SPANS } from './spans.js';

export type Counts = Pick<AuditCount, 'calls' | 'allowed' | 'refused' | 'held'>;

export type Tally = Omit<AuditCount, 'tenantId'>;

const ALARMING: readonly EventType[] = [
  'tool.changed',
  'server.certificate_expiring',
  'connector.disconnected',
  'siem.failing',
  'audit.head_mismatch',
];
const LONGEST_RULE = 150;
const NONE: Counts = { calls: 0, allowed: 0, refused: 0, held: 0 };

/** Any event, with the fields of all types. */
interface Counted extends Pick<AuditEvent, 'type' | 'outcome'> {
  readonly time: string;
  readonly detail: EventFields;
}

/** A call that was held is recorded again when its wait ends. */
const isFirstDecision = ({ detail }: Counted): boolean => detail.heldMs === undefined;

/** The events that webhooks announce, but for those of approvals. */
export function isAlert(event: Counted): boolean {
  const { type, outcome, detail } = event;
  if (isCall(type)) return detail.alert === true && isFirstDecision(event);
  // An outage can cause a repeat, and a repeat changes nothing.
  if (type === 'audit.intake_rejected') return detail.cause !== 'repeat';
  return type === 'audit.verified' ? outcome === 'broken' : ALARMING.includes(type);
}

function countsOf(event: Counted): Counts | undefined {
  const { type, outcome, detail } = event;
  if (isRejection(type)) return { ...NONE, refused: detail.count ?? 1 };
  if (!isCall(type)) return undefined;
  return {
    calls: Number(isFirstDecision(event)),
    allowed: Number(outcome === 'allow'),
    refused: Number(outcome === 'deny'),
    held: Number(outcome === 'hold' && isFirstDecision(event)),
  };
}

/** The name of the limit that refused, if one did. It is cut so that it always fits in the index. */
function limitOf(
  { detail: { code, rule, rate, tool } }: Counted,
  isTool: boolean,
): string | undefined {
  if (code !== 'rate_limited' || !rule || !rate) return undefined;
  return JSON.stringify([isTool ? tool : null, rule.slice(0, LONGEST_RULE), rate]);
}

/** Adds to the bucket of this span that holds the time `ms`. */
function add(
  sums: Map<string, Tally>,
  span: number,
  ms: number,
  { kind, name }: Pick<Tally, 'kind' | 'name'>,
  counts: Counts,
): void {
  const bucket = Math.floor(ms / 1000 / span);
  const key = `${span}/${bucket}/${kind}/${name}`;
  const sum = sums.get(key) ?? { span, start: new Date(bucket * span * 1000), kind, name, ...NONE };
  sum.calls += counts.calls;
  sum.allowed += counts.allowed;
  sum.refused += counts.refused;
  sum.held += counts.held;
  sums.set(key, sum);
}

/** Sums for each span. No name in them is a caller's choice, so no caller can multiply the rows. */
export function tally(events: readonly Counted[]): Tally[] {
  const minutes = new Map<string, Tally>();
  for (const event of events) {
    const counts = countsOf(event);
    if (!counts) continue;
    const { type, time, detail } = event;
    const ms = Date.parse(time);
    add(minutes, MINUTE, ms, { kind: 'all', name: '' }, counts);
    // Only a registered tool has a digest.
    const tool = type === 'tool.call' && detail.toolDigest ? searchKey(detail.tool) : null;
    if (tool !== null) add(minutes, MINUTE, ms, { kind: 'tool', name: tool }, counts);
    if (counts.refused === 0) continue;
    const name = searchKey(detail.code) ?? 'unknown';
    const refusals = { ...NONE, refused: counts.refused };
    add(minutes, MINUTE, ms, { kind: 'code', name }, refusals);
    const limit = limitOf(event, tool !== null);
    if (limit) add(minutes, MINUTE, ms, { kind: 'limit', name: limit }, refusals);
  }
  const sums = new Map<string, Tally>();
  for (const minute of minutes.values())
    for (const { span } of SPANS) add(sums, span, minute.start.getTime(), minute, minute);
  return [...sums.values()];
}
