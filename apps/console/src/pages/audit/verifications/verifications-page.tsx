import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { useChange, usePages } from '../../../api/queries.js';
import { Page, Section } from '../../../ui/page.js';
import { Listing } from '../../../ui/rows.js';
import { Empty, Failure } from '../../../ui/states.js';
import { count, Note, Shown } from '../../../ui/text.js';
import { Time } from '../../../ui/time.js';
import { HEADING } from '../heading.js';
import { OutcomeTag } from '../outcome.js';
import { whileRunning } from '../running.js';
import { PublicKeys } from './public-keys.js';

type Verification = Item<'GET /audit/verifications'>;

const TRIGGERS = { daily: 'Daily', request: 'On request', checkpoint: 'A stray checkpoint' };

function findingOf({ status, firstBadSeq, reason }: Verification): string | undefined {
  if (status === 'intact') return 'Nothing amiss';
  return (
    [firstBadSeq !== null && `First bad record: ${firstBadSeq}.`, reason]
      .filter(Boolean)
      .join(' ') || undefined
  );
}

function Verdict({ run }: { run: Verification }): ReactNode {
  if (run.status === 'running') return <Note>Verifying the chain from its first record…</Note>;
  if (run.status === 'intact')
    return (
      <Note tone="good">
        <b>The chain is intact.</b> {count(run.records ?? 0, 'record')} verified{' '}
        <Time at={run.finishedAt} />.
      </Note>
    );
  return (
    <Note tone={run.status === 'gap' ? 'warn' : 'bad'}>
      <b>{run.status === 'gap' ? 'A restore has left a gap.' : 'The chain is broken.'}</b>{' '}
      <Shown>{findingOf(run) ?? ''}</Shown>
    </Note>
  );
}

export function VerificationsPage(): ReactNode {
  const runs = usePages('GET /audit/verifications', { limit: 10 }, { poll: whileRunning });
  const start = useChange((client) => client.call('POST /audit/verifications'));
  const latest = runs.data?.[0];
  return (
    <Page {...HEADING}>
      <Section
        title="Verifications"
        description="Gatehouse checks every record's hash and the signed checkpoints once a day."
        actions={
          <Button loading={start.isPending} onClick={() => start.mutate()}>
            Verify now
          </Button>
        }
      >
        {start.error && <Failure error={start.error} />}
        {latest && <Verdict run={latest} />}
        <Listing
          from={runs}
          label="Verifications"
          keyOf={({ id }) => id}
          columns={{
            Started: ({ createdAt }) => <Time at={createdAt} exact />,
            Trigger: ({ trigger }) => TRIGGERS[trigger],
            Status: ({ status }) => <OutcomeTag outcome={status} />,
            Records: ({ records }) => records?.toLocaleString(),
            Found: findingOf,
          }}
          empty={<Empty title="The chain has not been verified yet" />}
        />
      </Section>
      <PublicKeys />
    </Page>
  );
}
