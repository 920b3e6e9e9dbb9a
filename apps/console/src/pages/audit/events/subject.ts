import { eventNote, subjectName } from '#libs/api-client';
import type { EventView } from '#libs/contracts/events';
import type { Names } from '../names.js';

type Tools = ReadonlyMap<string | undefined, string>;

/** The later steps of an approval record the call's id, and not its tool. */
export const toolsOfCalls = (events: readonly EventView[]): Tools =>
  new Map(events.flatMap(({ callId, tool }) => (callId && tool ? [[callId, tool] as const] : [])));

/** What an event is about, in a few words. */
export function subjectOf(event: EventView, names: Names, called: Tools): string | undefined {
  const { type, policyVersion, records, server, tools: [tool, ...more] = [] } = event;
  if (type.startsWith('approval.')) {
    const caller = names.of(event.callerId);
    return called.get(event.callId) ?? (caller ? `A call by ${caller}` : 'A held call');
  }
  if (type === 'policy.updated' && policyVersion !== undefined) return `Version ${policyVersion}`;
  if (records !== undefined) return `${records.toLocaleString()} records`;
  if (typeof server === 'string' && tool)
    return `${server}/${tool.name}${more.length > 0 ? ` and ${more.length} more` : ''}`;

  const subject = [
    subjectName(event),
    (event.schedule ?? event).format,
    event.purpose,
    event.slug,
    event.route,
    event.method,
    names.of(event.agentId ?? event.memberId ?? event.callerId),
    event.address,
  ].find((name): name is string => Boolean(name));
  const note = eventNote(event);
  return subject && note ? `${subject} (${note})` : subject;
}

/** What makes a call or a result worth a second look. */
export function flagsOf({ alert, threatScore, findings, observed, secrets }: EventView): string[] {
  return [
    alert && `Threat score ${threatScore ?? ''}`,
    !alert && findings?.length && 'Findings',
    observed?.length && 'Observed',
    secrets?.length && 'Secrets',
  ].filter((flag) => typeof flag === 'string');
}
