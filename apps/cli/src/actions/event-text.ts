import {
  actorName,
  causeOfEvent,
  eventNote,
  subjectName,
  TASK_WORDS,
  THREAT_SCALE,
  type Answer,
  type Item,
} from '#libs/api-client';
import { isErased } from '#libs/contracts/event-types';
import { fields, table, time, type Cell, type Columns } from '../terminal/table.js';
import { decided, jsonLines } from '../terminal/text.js';
import type { NameOf } from './names.js';

export type Event = Item<'GET /audit/events'>;

const actorOf = (event: Event, nameOf: NameOf): Cell => actorName(event) ?? nameOf(event.actor);

function subjectOf(event: Event): string {
  const { name, purpose, keyId, reportId, status, policyVersion, code, rule, rate } = event;
  const version = policyVersion && `version ${policyVersion}`;
  const request = event.method ?? event.route;
  const times = event.outcome === 'refused' && (event.count ?? 1) > 1 && `${event.count} times`;
  const subject =
    subjectName(event) ?? name ?? purpose ?? keyId ?? reportId ?? request ?? status ?? version;
  const why = [
    code,
    code && rule && `rule ${rule}`,
    rate,
    times,
    event.task && 'as a task',
    eventNote(event),
  ]
    .filter(Boolean)
    .join(', ');
  return [isErased(event) ? '(erased)' : subject, why && `(${why})`].filter(Boolean).join(' ');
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
  const [duration, score] = [result?.durationMs?.toString(), call.threatScore?.toString()];
  const cause = causeOfEvent(call);
  const events = new Map(
    [held, ...(approval?.events ?? []), call, result].flatMap((event) =>
      event ? [[event.seq, event] as const] : [],
    ),
  );
  return [
    ...fields({
      Tool: call.tool,
      Toolset: call.toolset?.name,
      Caller: actorOf(call, nameOf),
      Roles: call.caller?.roles.join(',') || undefined,
      Decision: call.decision && decided(call.decision),
      Code: call.code,
      Rule: call.rule,
      Limit: call.rate,
      Reason: cause ?? call.reason,
      'Caller was told': cause && call.reason,
      'Policy version': call.policyVersion,
      'Threat score': score && `${score} (${THREAT_SCALE})`,
      Approval: approval && `${approval.status} (${approval.id})`,
      Outcome: story.outcome,
      Task: result?.task && TASK_WORDS[result.task],
      Cause: result?.cause ?? result?.code,
      Duration: duration && `${duration} ms`,
      Client: call.client?.name,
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
