import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useLocation } from 'wouter';
import { useAnswer, useChange } from '../../api/queries.js';
import { queryClient } from '../../api/query-client.js';
import { useVisit } from '../../api/visit.js';
import { Action, Confirm } from '../../ui/action.js';
import { Page, Section } from '../../ui/page.js';
import { Failure, Loaded } from '../../ui/states.js';
import { Facts, Note, Shown, Tags } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { Deliveries } from './deliveries.js';
import { FORMATS, nameOf, type Webhook } from './events.js';
import { RotateSecret } from './rotate-secret.js';
import { WebhookState } from './state.js';
import { EditWebhook } from './webhook-form.js';

const EDIT = 'PATCH /webhooks/{id}';

function Settings({ of }: { of: Webhook }): ReactNode {
  const { id, enabled } = of;
  const { may } = useVisit();
  const [, navigate] = useLocation();
  const press = useChange(async (client, action: 'test' | 'enable') => {
    if (action === 'test') await client.call('POST /webhooks/{id}/test', { id });
    else await client.call(EDIT, { id, body: { enabled: true } });
  });
  const actions = (
    <>
      <Button loading={press.isPending} onClick={() => press.mutate(enabled ? 'test' : 'enable')}>
        {enabled ? 'Send a test' : 'Enable'}
      </Button>
      <Action needs={EDIT} label="Edit" title={`Edit ${nameOf(of)}`}>
        <EditWebhook of={of} />
      </Action>
      <Action needs="POST /webhooks/{id}/rotate" label="Rotate the secret">
        <RotateSecret id={id} />
      </Action>
      {enabled && (
        <Confirm
          needs={EDIT}
          label="Disable"
          title={`Disable ${nameOf(of)}`}
          run={(client) => client.call(EDIT, { id, body: { enabled: false } })}
        >
          Nothing more is sent. What happens while it is disabled is not sent later.
        </Confirm>
      )}
      <Confirm
        needs="DELETE /webhooks/{id}"
        label="Remove"
        title={`Remove ${nameOf(of)}`}
        run={async (client) => {
          await client.call('DELETE /webhooks/{id}', { id });
          // Or this page, and the list as it was, would ask for its deliveries once more.
          queryClient.removeQueries({
            predicate: ({ queryKey }) => queryKey.includes('GET /webhooks'),
          });
          flushSync(() => navigate('/webhooks'));
        }}
      >
        Its secret and its deliveries are removed with it.
      </Confirm>
    </>
  );
  return (
    <Section title="Settings" actions={may(EDIT) && actions}>
      {press.error && <Failure error={press.error} />}
      {!enabled && (
        <Note tone="warn">
          Nothing is sent. It was disabled by a member, or because its receiver answered 410.
        </Note>
      )}
      <Facts
        of={{
          State: <WebhookState of={of} />,
          Receiver: <Shown mono>{of.origin}</Shown>,
          Format: FORMATS[of.format],
          Events: <Tags of={of.events} />,
          'Old secret ends': of.previousSecretUntil && <Time at={of.previousSecretUntil} />,
          Added: <Time at={of.createdAt} />,
        }}
      />
    </Section>
  );
}

export function WebhookPage({ id }: { id: string }): ReactNode {
  // A receiver's answer can disable it at any time.
  const reading = useAnswer(
    'GET /webhooks/{id}',
    { id },
    { poll: (last) => last !== undefined && 5000 },
  );
  const webhook = reading.data;
  return (
    <Page
      title={webhook ? nameOf(webhook) : 'Webhook'}
      back={{ href: '/webhooks', label: 'Webhooks' }}
    >
      <Loaded from={reading}>
        {(of) => (
          <>
            <Settings of={of} />
            <Deliveries id={id} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
