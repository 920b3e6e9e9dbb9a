import { Checkbox, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { useAll } from '../../api/queries.js';
import { Action } from '../../ui/action.js';
import { ListDialog } from '../../ui/dialog.js';
import { Section } from '../../ui/page.js';
import { More } from '../../ui/rows.js';
import { Empty, Loaded } from '../../ui/states.js';
import { count } from '../../ui/text.js';
import { idOf, useHolders, type HolderId } from './holders.js';
import { IssueKey } from './issue-key.js';
import { KeyRows, nameOf, works, type Key } from './key-rows.js';
import { RotateKey } from './rotate-key.js';

const AT_A_TIME = 50;

/** A section with the keys of one holder, or of all. */
export function ApiKeys({ holder: only }: { holder?: HolderId }): ReactNode {
  const list = useAll('GET /api-keys', {});
  const holders = useHolders();
  const [showEnded, setShowEnded] = useInputState(false);
  const [search, setSearch] = useInputState('');
  const [most, setMost] = useState(AT_A_TIME);
  const [rotating, setRotating] = useState<Key>();

  const isShown = (id: string | null): boolean => !only || id === idOf(only);
  const byId = new Map(holders.data?.map((holder) => [holder.id, holder]));
  const keys = list.data
    ?.filter(({ agentId, memberId }) => isShown(agentId ?? memberId))
    .map((key): Key => ({ ...key, holder: byId.get(key.agentId ?? key.memberId ?? '') }))
    .reverse();
  const ended = keys?.filter((key) => !works(key)).length ?? 0;
  const wanted = search.trim().toLowerCase();
  const matching = keys?.filter(
    (key) => (showEnded || works(key)) && nameOf(key).toLowerCase().includes(wanted),
  );
  const eligible = holders.data?.filter(({ id, mayGetKey }) => mayGetKey && isShown(id)) ?? [];

  return (
    <Section
      title="API keys"
      description="Only a key's hash is stored. Its last use may be a minute behind."
      actions={
        eligible.length > 0 && (
          <Action needs="POST /api-keys" label="Issue a key" look={only ? 'plain' : 'primary'}>
            <IssueKey holders={eligible} />
          </Action>
        )
      }
    >
      {keys && keys.length > AT_A_TIME && (
        <TextInput
          type="search"
          label="Search by holder or key"
          value={search}
          onChange={setSearch}
        />
      )}
      <Loaded
        from={{
          data: holders.data && matching,
          error: list.error ?? holders.error,
          refetch: () => Promise.all([list.refetch(), holders.refetch()]),
        }}
      >
        {(all) =>
          all.length === 0 && wanted ? (
            <Empty title="No key matches" />
          ) : (
            <>
              <KeyRows keys={all.slice(0, most)} withHolder={!only} onRotate={setRotating} />
              <More
                of={{
                  hasNextPage: all.length > most,
                  fetchNextPage: () => setMost(most + AT_A_TIME),
                }}
              />
            </>
          )
        }
      </Loaded>
      {ended > 0 && (
        <Checkbox
          label={`Show ${count(ended, 'revoked or expired key')}`}
          checked={showEnded}
          onChange={setShowEnded}
        />
      )}
      <ListDialog
        title={rotating ? `Rotate ${nameOf(rotating)}` : ''}
        onClose={() => setRotating(undefined)}
      >
        {rotating && <RotateKey keyId={rotating.keyId} />}
      </ListDialog>
    </Section>
  );
}
