import { Button } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Answer } from '#libs/api-client';
import { useChange } from '../../api/queries.js';
import { Confirm } from '../../ui/action.js';
import { callHref } from '../../ui/address.js';
import { Section } from '../../ui/page.js';
import { Rows } from '../../ui/rows.js';
import { Empty, Failure } from '../../ui/states.js';
import { Note, Shown, Tag, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';

const KINDS = { label: 'Label', called: 'Called', succeeded: 'Succeeded' };

function Marks({ of }: { of: Answer<'GET /callers/{id}/flow'>['marks'] }): ReactNode {
  return (
    <Rows
      rows={of}
      label="Flow state"
      keyOf={({ kind, name }) => `${kind} ${name}`}
      columns={{
        Mark: ({ kind }) => KINDS[kind],
        Name: ({ kind, name }) =>
          kind === 'label' ? <Tag tone="warn">{name}</Tag> : <Shown mono>{name}</Shown>,
        When: ({ markedAt }) => <Time at={markedAt} />,
        Cause: ({ callId }) => callId && <To href={callHref(callId)}>The call</To>,
      }}
      empty={<Empty title="No marks">Flow rules know nothing of this agent.</Empty>}
    />
  );
}

export function FlowState({ id }: { id: string }): ReactNode {
  // Not a query: each reading is an audit event, so none may happen by itself.
  const reading = useChange((client) => client.call('GET /callers/{id}/flow', { id }));
  const [cleared, setCleared] = useState(false);
  return (
    <Section
      title="Flow state"
      description="The labels and earlier calls that flow rules remember. Reading them is recorded in the audit log."
      actions={
        <>
          <Button
            variant="default"
            loading={reading.isPending}
            onClick={() => {
              setCleared(false);
              reading.mutate();
            }}
          >
            {reading.data ? 'Read again' : 'Read the state'}
          </Button>
          <Confirm
            needs="DELETE /callers/{id}/flow"
            label="Clear"
            title="Clear the flow state"
            withReason
            run={(client, reason) =>
              client.call('DELETE /callers/{id}/flow', { id, body: { reason } })
            }
            onDone={() => {
              reading.reset();
              setCleared(true);
            }}
          >
            Flow rules forget this agent's labels and earlier calls. Calls that they refused may run
            again, and steps that they require must be done again.
          </Confirm>
        </>
      }
    >
      {cleared && <Note tone="good">The flow state is cleared.</Note>}
      {reading.error && <Failure error={reading.error} />}
      {reading.data && <Marks of={reading.data.marks} />}
    </Section>
  );
}
