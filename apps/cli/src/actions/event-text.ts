import { causeOfEvent, THREAT_SCALE, type Answer, type Item } from '#libs/api-client';
import { fields, table, time, type Cell, type Columns } from '../terminal/table.js';
import { decided, jsonLines } from '../terminal/text.js';
import type { NameOf } from './names.js';

export type Event = Item<'GET /audit/events'>;

/** Each type of event has fields of its own, and an erased one has none. */
function at(value: unknown, ...path: string[]): string | undefined {
  const found = path.reduce(
    (inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key],
    value,
  );
  if (Array.isArray(found)) return found.join(',') || undefined;
  return typeof found === 'string' || typeof found === 'number' ? String(found) : undefined;
}

const actorOf = (event: Event, nameOf: NameOf): Cell =>
  at(event, 'caller', 'name') ?? nameOf(event.actor);

/** Where events say what they are about, the most telling first. */
const SUBJECTS = [
  'tool',
  'agent.name',
  'member.email',
  'server.name',
  'server',
  'name',
  'purpose',
  'keyId',
  'reportId',
  'status',
].map((path) => path.split('.'));

function subjectOf(event: Event): string {
  const version = at(event, 'policyVersion');
  const subject =
    SUBJECTS.map((path) => at(event, ...path)).find(Boolean) ?? (version && `version ${version}`);
  const rule = event.code && at(event, 'rule');
  const why = [event.code, rule && `rule ${rule}`, at(event, 'rate')].filter(Boolean).join(', ');
  return [event.erased ? '(erased)' : subject, why && `(${why})`].filter(Boolean).join(' ');
}

export const eventColumns = (nameOf: NameOf): Columns<Event> => ({
  TIME: (event) => time(event.time),
  TYPE: ({ type }) => type,
  OUTCOME: ({ outcome }) => decided(outcome),
  ACTOR: (event) => actorOf(event, nameOf),
  CALL: ({ callId }) => callId,
  SUBJECT: subjectOf,
});

export function callLines(story: Answer<'GET /audit/calls/{callId}'>, nameOf: NameOf): string[] {
  const { call, held, approval, result } = story;
  const duration = at(result, 'durationMs');
  const score = at(call, 'threatScore');
  const cause = causeOfEvent(call);
  const events = new Map(
    [held, ...(approval?.events ?? []), call, result].flatMap((event) =>
      event ? [[event.seq, event] as const] : [],
    ),
  );
  return [
    ...fields({
      Tool: call.tool,
      Caller: actorOf(call, nameOf),
      Roles: at(call, 'caller', 'roles'),
      Decision: call.decision && decided(call.decision),
      Code: call.code,
      Rule: at(call, 'rule'),
      Limit: at(call, 'rate'),
      Reason: cause ?? at(call, 'reason'),
      'Caller was told': cause && at(call, 'reason'),
      'Policy version': at(call, 'policyVersion'),
      'Threat score': score && `${score} (${THREAT_SCALE})`,
      Approval: approval && `${approval.status} (${approval.id})`,
      Outcome: story.outcome,
      Cause: at(result, 'cause') ?? at(result, 'code'),
      Duration: duration && `${duration} ms`,
      Client: at(call, 'client', 'name'),
      Session: call.session,
    }),
    '',
    call.argumentsExact === false ? 'Arguments (redacted or cut):' : 'Arguments:',
    ...(call.erased ? ['(erased)'] : jsonLines(call.arguments)).map((line) => `  ${line}`),
    '',
    ...table(
      [...events.values()].sort((one, other) => one.seq - other.seq),
      {
        SEQ: ({ seq }) => seq,
        TIME: (event) => event.time,
        TYPE: ({ type }) => type,
        OUTCOME: ({ outcome }) => decided(outcome),
        ACTOR: (event) => actorOf(event, nameOf),
      },
    ),
  ];
}
