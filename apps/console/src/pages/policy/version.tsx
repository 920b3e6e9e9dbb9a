import { Button, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { plainLines } from '#libs/base/text';
import { useAnswer } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { CopyBlock, Diff } from '../../ui/block.js';
import { Page, Section } from '../../ui/page.js';
import { Loaded } from '../../ui/states.js';
import { SavedBy } from './author.js';
import { type Policy } from './draft.js';
import { Review } from './review/review.js';

function Rollback({ to, inForce }: { to: Policy; inForce: Policy }): ReactNode {
  const [opened, { open, close }] = useDisclosure();
  const [, navigate] = useLocation();
  if (!useVisit().may('POST /policy/rollback')) return null;
  return (
    <>
      <Button variant="default" onClick={open}>
        Roll back to this version
      </Button>
      <Review
        opened={opened}
        onClose={close}
        title={`Roll back to version ${to.version}`}
        submit="Roll back"
        source={to.source}
        inForce={inForce.version}
        save={(client, headers) =>
          client.call('POST /policy/rollback', { body: { version: to.version }, headers })
        }
        onSaved={(version) => navigate(`/policy/history/${version}`)}
      />
    </>
  );
}

function Changes({ version }: { version: number }): ReactNode {
  const changes = useAnswer('GET /policy/versions/{version}/diff', { version: String(version) });
  const title = `Changes from version ${version - 1}`;
  return (
    <Section title={title}>
      <Loaded from={changes}>
        {({ diff }) =>
          diff ? <Diff label={title} text={diff} /> : <Text size="sm">The text is the same.</Text>
        }
      </Loaded>
    </Section>
  );
}

export function Version({ version, inForce }: { version: string; inForce?: Policy }): ReactNode {
  const reading = useAnswer('GET /policy/versions/{version}', { version });
  const shown = reading.data;
  const earlier = shown && inForce && shown.version < inForce.version;
  return (
    <Page
      title={`Policy version ${version}`}
      back={{ href: '/policy/history', label: 'History' }}
      description={
        shown &&
        inForce && (
          <>
            {earlier ? 'An earlier version' : 'In force'}, <SavedBy version={shown.version} />.
          </>
        )
      }
      actions={earlier && <Rollback to={shown} inForce={inForce} />}
    >
      <Loaded from={reading}>
        {(policy) => (
          <>
            {policy.version > 1 && <Changes version={policy.version} />}
            <Section>
              <CopyBlock label="Source" text={plainLines(policy.source)} />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}
