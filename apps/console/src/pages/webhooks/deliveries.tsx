import { NativeSelect, Stack } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { usePages } from '../../api/queries.js';
import { Action } from '../../ui/action.js';
import { Block } from '../../ui/block.js';
import { Section } from '../../ui/page.js';
import { Listing, Rows } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Facts, Quiet, Shown } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { DeliveryState, type Delivery } from './state.js';

const STATUSES = [
  { value: '', label: 'All states' },
  { value: 'pending', label: 'Pending' },
  { value: 'delivered', label: 'Delivered' },
  { value: 'failed', label: 'Failed' },
];

function answerOf(attempt?: Delivery['attempts'][number]): ReactNode {
  if (!attempt) return <Quiet>None yet</Quiet>;
  const { httpStatus, error } = attempt;
  return [httpStatus && `HTTP ${httpStatus}`, error].filter(Boolean).join(': ');
}

function Details({ of }: { of: Delivery }): ReactNode {
  return (
    <Stack>
      <Facts
        of={{
          State: <DeliveryState of={of} />,
          'webhook-id': <Shown mono>{of.id}</Shown>,
          'Next attempt': of.nextAttemptAt && <Time exact at={of.nextAttemptAt} />,
        }}
      />
      <Block label="The message's data" value={of.data} />
      <Rows
        label="Attempts"
        rows={of.attempts}
        keyOf={({ at }) => at}
        columns={{
          Attempt: ({ at }) => <Time exact at={at} />,
          Answer: answerOf,
          Took: ({ durationMs }) => `${durationMs.toLocaleString()} ms`,
        }}
        empty={null}
      />
    </Stack>
  );
}

export function Deliveries({ id }: { id: string }): ReactNode {
  const [status, setStatus] = useState<Delivery['status']>();
  const deliveries = usePages('GET /webhooks/{id}/deliveries', { id, status }, { poll: 2000 });
  return (
    <Section
      title="Deliveries"
      description="New ones appear as they happen. The last 1,000 are kept for 7 days."
      actions={
        <NativeSelect
          aria-label="State"
          data={STATUSES}
          value={status ?? ''}
          onChange={({ target }) => setStatus((target.value || undefined) as typeof status)}
        />
      }
    >
      <Listing
        label="Deliveries"
        from={deliveries}
        keyOf={(delivery) => delivery.id}
        columns={{
          Time: ({ createdAt }) => <Time exact at={createdAt} />,
          Event: ({ type }) => <Shown mono>{type}</Shown>,
          State: (delivery) => <DeliveryState of={delivery} />,
          Attempts: ({ attempts }) => attempts.length,
          'Last answer': ({ attempts }) => answerOf(attempts.at(-1)),
        }}
        actions={(delivery) => (
          <Action
            needs="GET /webhooks/{id}/deliveries"
            look="row"
            label="Details"
            title={`Details of ${delivery.type} ${delivery.id.slice(-8)}`}
          >
            <Details of={delivery} />
          </Action>
        )}
        empty={
          <Empty title={status ? `No ${status} deliveries` : 'Nothing has been sent yet'}>
            {!status && 'A webhook hears of nothing from before it was added or enabled.'}
          </Empty>
        }
      />
    </Section>
  );
}
