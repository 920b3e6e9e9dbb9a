import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { causeOfEvent } from '#libs/api-client';
import { isResult, labelOf } from '#libs/contracts/event-types';
import type { EventView } from '#libs/contracts/events';
import { usePages } from '../../../api/queries.js';
import { callHref, eventsHref } from '../../../ui/address.js';
import { Page, Section } from '../../../ui/page.js';
import { entryOf } from '../../../ui/records.js';
import { LoadedList } from '../../../ui/rows.js';
import { Empty } from '../../../ui/states.js';
import { Facts, Quiet, Shown, To } from '../../../ui/text.js';
import { Time } from '../../../ui/time.js';
import { EventOutcome } from '../events/event-outcome.js';
import { BACK } from '../heading.js';
import { actorOf, useNames } from '../names.js';
import { duration, OutcomeTag } from '../outcome.js';

interface SessionEntry {
  readonly first: EventView;
  readonly event: EventView;
  readonly result?: EventView;
}

const TONES = { allow: 'good', deny: 'bad', hold: 'warn' };

/** A call is one step, with its last decision and its result. Any other event is a step too. */
function stepsOf(events: readonly EventView[]): SessionEntry[] {
  const steps = new Map<string | number, SessionEntry>();
  for (const event of events) {
    const key = ((event.decision ?? isResult(event.type)) && event.callId) || event.seq;
    const earlier = steps.get(key);
    if (earlier && isResult(event.type)) steps.set(key, { ...earlier, result: event });
    else steps.set(key, { first: earlier?.first ?? event, event });
  }
  return [...steps.values()];
}

function StepItem({ step, isWhole }: { step: SessionEntry; isWhole: boolean }): ReactNode {
  const { first, event, result } = step;
  const title = <Shown>{(event.decision && event.tool) ?? labelOf(event.type)}</Shown>;
  const { callId, heldMs } = event;
  const reason = event.outcome === 'deny' && (causeOfEvent(event) ?? event.reason);
  return (
    <li data-tone={entryOf(TONES, event.outcome) ?? 'plain'}>
      <Group justify="space-between" gap="0 1rem">
        {callId ? <To href={callHref(callId)}>{title}</To> : title}
        <Quiet>
          <Time at={first.time} exact />
        </Quiet>
      </Group>
      <Group gap="2px 6px">
        <EventOutcome event={event} />
        {heldMs !== undefined && <Quiet>after waiting {duration(heldMs)}</Quiet>}
        {result && <EventOutcome event={result} />}
        {!result && isWhole && event.outcome === 'allow' && <OutcomeTag outcome="unknown" />}
      </Group>
      {reason && <Quiet>{`Why: ${reason}.`}</Quiet>}
    </li>
  );
}

export function SessionPage({ id }: { id: string }): ReactNode {
  const events = usePages('GET /audit/events', { session: id, limit: 200 });
  const names = useNames();
  const first = events.data?.[0];
  return (
    <Page title="Session" back={BACK} description={<Shown mono>{id}</Shown>}>
      {first && (
        <Section>
          <Facts
            of={{
              Caller: actorOf(first, names),
              Client: first.client?.name,
              Events: <To href={eventsHref({ session: id })}>Search this session</To>,
            }}
          />
        </Section>
      )}
      <Section title="Timeline" description="Oldest first.">
        <LoadedList
          from={events}
          empty={
            <Empty title="No events in this session">
              It made no calls, or their details were erased.
            </Empty>
          }
        >
          {(all) => (
            <ol className="timeline" aria-label="Timeline">
              {stepsOf(all).map((step) => (
                <StepItem key={step.first.seq} step={step} isWhole={!events.hasNextPage} />
              ))}
            </ol>
          )}
        </LoadedList>
      </Section>
    </Page>
  );
}
