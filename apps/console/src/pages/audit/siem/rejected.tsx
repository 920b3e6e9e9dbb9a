import type { ReactNode } from 'react';
import { useAnswer, usePages } from '../../../api/queries.js';
import { Action, Confirm } from '../../../ui/action.js';
import { CopyBlock } from '../../../ui/block.js';
import { Section } from '../../../ui/page.js';
import { Listing } from '../../../ui/rows.js';
import { Empty, Loaded } from '../../../ui/states.js';
import { count } from '../../../ui/text.js';
import { Time } from '../../../ui/time.js';
import type { Destination } from './destination.js';

function FullRecord({ seq }: { seq: number }): ReactNode {
  const page = { cursor: seq > 1 ? String(seq - 1) : undefined, limit: 1 };
  return (
    <Loaded from={useAnswer('GET /audit/events', { ...page, order: 'asc' })}>
      {({ items }) => (
        <CopyBlock label="The full record" text={JSON.stringify(items[0] ?? null, null, 2)} />
      )}
    </Loaded>
  );
}

export function Rejected({ of: { id, cursor, rejected } }: { of: Destination }): ReactNode {
  return (
    <Section
      title="Rejected events"
      description="The receiver refused these. Later events went on, and these are retried until it takes them."
      actions={
        rejected > 0 && (
          <Confirm
            needs="PATCH /siem-destinations/{id}"
            label="Dismiss"
            title={`Dismiss ${count(rejected, 'rejected event')}`}
            run={(client) =>
              client.call('PATCH /siem-destinations/{id}', { id, body: { dismissUpTo: cursor } })
            }
          >
            The receiver will never get them. They stay in the audit log, which records this too.
          </Confirm>
        )
      }
    >
      <Listing
        label="Rejected events"
        from={usePages('GET /siem-destinations/{id}/rejected', { id }, { poll: 2000 })}
        keyOf={({ seq }) => seq}
        columns={{
          Record: ({ seq }) => seq,
          Reason: ({ reason }) => reason,
          'The receiver has': ({ stubDelivered }) => (stubDelivered ? 'A stub' : 'Nothing of it'),
          Attempts: ({ attempts }) => attempts,
          'Next attempt': ({ retryAt }) => <Time exact at={retryAt} />,
        }}
        actions={({ seq }) => (
          <Action
            needs="GET /audit/events"
            look="row"
            label="Details"
            title={`Details of record ${seq}`}
          >
            <FullRecord seq={seq} />
          </Action>
        )}
        empty={<Empty title="No rejected events" />}
      />
    </Section>
  );
}
