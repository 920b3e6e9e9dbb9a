import type { ReactNode } from 'react';
import { useAll, useAnswer } from '../../api/queries.js';
import { Action } from '../../ui/action.js';
import { Page, Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Quiet, Shown, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { ALL_EVENTS, FORMATS, nameOf } from './events.js';
import { DeliveryState, WebhookState } from './state.js';
import { AddWebhook } from './webhook-form.js';

function LastDelivery({ id }: { id: string }): ReactNode {
  const { data, error } = useAnswer('GET /webhooks/{id}/deliveries', { id, limit: 1 });
  const last = data?.items[0];
  if (!last) return <Quiet>{error ? 'Unknown' : data && 'None'}</Quiet>;
  return (
    <>
      <DeliveryState of={last} /> <Time at={last.createdAt} />
    </>
  );
}

export function WebhookList(): ReactNode {
  return (
    <Page
      title="Webhooks"
      description="They tell Slack, or a receiver of yours, when someone should look."
      actions={
        <Action needs="POST /webhooks" look="primary" label="Add a webhook">
          <AddWebhook />
        </Action>
      }
    >
      <Section>
        <Listing
          label="Webhooks"
          from={useAll('GET /webhooks', {})}
          keyOf={({ id }) => id}
          columns={{
            Webhook: (webhook) => (
              <>
                <To href={`/webhooks/${webhook.id}`}>{nameOf(webhook)}</To>
                <br />
                <Quiet>{webhook.description && <Shown>{webhook.origin}</Shown>}</Quiet>
              </>
            ),
            Format: ({ format }) => FORMATS[format],
            Events: ({ events }) =>
              events.length === ALL_EVENTS.length
                ? 'All'
                : `${events.length} of ${ALL_EVENTS.length}`,
            State: (webhook) => <WebhookState of={webhook} />,
            'Last delivery': ({ id }) => <LastDelivery id={id} />,
          }}
          empty={
            <Empty title="No webhooks yet">
              Without one, nobody is told of a call that waits, an alert or a changed tool.
            </Empty>
          }
        />
      </Section>
    </Page>
  );
}
