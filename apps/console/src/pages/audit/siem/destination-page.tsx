import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useLocation } from 'wouter';
import { useAnswer, useChange } from '../../../api/queries.js';
import { useVisit } from '../../../api/visit.js';
import { Action, Confirm } from '../../../ui/action.js';
import { Page, Section } from '../../../ui/page.js';
import { Failure, Loaded } from '../../../ui/states.js';
import { count, Facts, Note, Shown } from '../../../ui/text.js';
import { Time } from '../../../ui/time.js';
import { EditDestination } from './destination-form.js';
import { DestinationState, FORMATS, nameOf, type Destination } from './destination.js';
import { Rejected } from './rejected.js';

const EDIT = 'PATCH /siem-destinations/{id}';
const BACK = { href: '/audit/siem', label: 'SIEM destinations' };

function Delivery({ of }: { of: Destination }): ReactNode {
  const { id, enabled, failures, rejected, lastError } = of;
  const { may } = useVisit();
  const [, navigate] = useLocation();
  // Any edit ends the waits.
  const goOn = useChange((client) =>
    client.call(EDIT, { id, body: enabled ? {} : { enabled: true } }),
  );
  const actions = (
    <>
      {(!enabled || failures > 0 || rejected > 0) && (
        <Button loading={goOn.isPending} onClick={() => goOn.mutate()}>
          {enabled ? 'Retry now' : 'Resume'}
        </Button>
      )}
      <Action needs={EDIT} label="Edit" title={`Edit ${nameOf(of)}`}>
        <EditDestination of={of} />
      </Action>
      {enabled && (
        <Confirm
          needs={EDIT}
          label="Pause"
          title={`Pause ${nameOf(of)}`}
          run={(client) => client.call(EDIT, { id, body: { enabled: false } })}
        >
          It keeps its place, and catches up when you resume it.
        </Confirm>
      )}
      <Confirm
        needs="DELETE /siem-destinations/{id}"
        label="Remove"
        title={`Remove ${nameOf(of)}`}
        run={async (client) => {
          await client.call('DELETE /siem-destinations/{id}', { id });
          // Or this page would ask for it once more.
          flushSync(() => navigate(BACK.href));
        }}
      >
        Nothing more is sent, not even the events that wait or were rejected.
      </Confirm>
    </>
  );
  return (
    <Section title="Delivery" actions={may(EDIT) && actions}>
      {goOn.error && <Failure error={goOn.error} />}
      {failures > 0 && lastError && (
        <Note tone="bad">{`The last ${count(failures, 'attempt')} failed: ${lastError.message}`}</Note>
      )}
      <Facts
        of={{
          State: <DestinationState of={of} />,
          Receiver: FORMATS[of.format].label,
          Origin: <Shown mono>{of.origin}</Shown>,
          Waiting: `${count(of.lag.records, 'event')}, after record ${of.cursor}`,
          'Last delivery': of.deliveredAt && <Time at={of.deliveredAt} />,
          'Next attempt': of.nextAttemptAt && <Time exact at={of.nextAttemptAt} />,
          'Last error': failures === 0 && lastError && (
            <>
              <Time at={lastError.at} />: <Shown>{lastError.message}</Shown>
            </>
          ),
          Added: <Time at={of.createdAt} />,
        }}
      />
    </Section>
  );
}

export function DestinationPage({ id }: { id: string }): ReactNode {
  const reading = useAnswer(
    'GET /siem-destinations/{id}',
    { id },
    { poll: (last) => last !== undefined && 2000 },
  );
  return (
    <Page title={reading.data ? nameOf(reading.data) : 'SIEM destination'} back={BACK}>
      <Loaded from={reading}>
        {(of) => (
          <>
            <Delivery of={of} />
            <Rejected of={of} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
