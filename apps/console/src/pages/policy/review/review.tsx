import '../policy.css';
import { Button, Group, Modal, Stack, Text, Title } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { ApiError, type Answer, type Client, type Route } from '#libs/api-client';
import { useAnswer, useChange } from '../../../api/queries.js';
import { queryClient } from '../../../api/query-client.js';
import { Diff } from '../../../ui/block.js';
import { Failure, Loaded, Loading } from '../../../ui/states.js';
import { Note } from '../../../ui/text.js';
import { Warnings } from '../../../ui/warnings.js';
import { SavedBy } from '../author.js';
import { USUAL_PERIOD } from '../period.js';
import { Replay, useReplay } from './replay.js';

const IN_FORCE: Route = 'GET /policy';

interface Props {
  readonly source: string;
  readonly inForce: number;
  /** The version that the text was written from, if it was meant to follow it. */
  readonly base?: number;
  /** Besides those about the policy as a whole. */
  readonly warnings?: readonly string[];
  readonly submit: string;
  readonly save: (client: Client, headers: Record<string, string>) => Promise<{ version: number }>;
  readonly onSaved: (version: number) => void;
  readonly onClose: () => void;
}

function Consequences(props: Props & { checked: Answer<'POST /policy/check'> }): ReactNode {
  const { source, base, submit, save, onSaved, onClose, checked } = props;
  const { version, diff, faults, warnings } = checked;
  const [period, setPeriod] = useState(USUAL_PERIOD);
  const savable = faults.length === 0 && diff !== '';
  const replay = useReplay(savable ? source : undefined, version, period);
  const change = useChange(async (client) => {
    const saved = await save(client, { 'if-match': `"${version}"` });
    // Or the page would show the old version for a moment, as if the save had been lost.
    await queryClient.refetchQueries({ predicate: ({ queryKey }) => queryKey.includes(IN_FORCE) });
    onSaved(saved.version);
  });
  // The check that follows a conflict tells who saved.
  const conflict = change.error instanceof ApiError && change.error.code === 'version_mismatch';
  return (
    <>
      <Warnings
        tone="bad"
        title="It cannot be saved with these errors"
        of={faults.map(({ line, field, message }) => `line ${line}: ${field} ${message}`)}
      />
      {base !== undefined && base < version && (
        <Note tone="warn">
          Your draft started from version {base}. Saving it undoes what was saved since, unless you
          made the same changes.
        </Note>
      )}
      <Title order={3}>Changes from version {version}, in force</Title>
      {diff ? (
        <Diff label="Changes" text={diff} />
      ) : (
        <Text size="sm">The text is the same, so there is nothing to save.</Text>
      )}
      <Warnings title="Warnings" of={[...(props.warnings ?? []), ...warnings]} />
      {savable && <Replay from={replay} period={period} onPeriod={setPeriod} />}
      <Stack gap="sm" className="policy-review-end">
        {change.error && !conflict && <Failure error={change.error} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button
            disabled={!savable || replay.isPending}
            loading={change.isPending}
            onClick={() => change.mutate()}
          >
            {submit} as version {version + 1}
          </Button>
        </Group>
      </Stack>
    </>
  );
}

/** A save replaces only the version that was looked at. A newer one needs another look. */
function Steps(props: Props): ReactNode {
  const [against, setAgainst] = useState(props.inForce);
  const reading = useAnswer('POST /policy/check', { body: { policy: props.source } });
  return (
    <Stack gap="sm" className="policy-review">
      <Loaded from={reading}>
        {(checked) => {
          const { version } = checked;
          if (version < against) return <Loading />;
          if (version === against) return <Consequences {...props} checked={checked} />;
          return (
            <>
              <Note tone="bad">
                Meanwhile, version {version} was <SavedBy version={version} />. Your change is kept,
                and not saved yet.
              </Note>
              <Button ml="auto" autoFocus onClick={() => setAgainst(version)}>
                Review against version {version}
              </Button>
            </>
          );
        }}
      </Loaded>
    </Stack>
  );
}

/** Shows what a text would change, in its lines and in recorded calls, and then saves it. */
export function Review({
  opened,
  title,
  ...props
}: Props & { opened: boolean; title: string }): ReactNode {
  const narrow = useMediaQuery('(max-width: 48em)');
  return (
    <Modal
      opened={opened}
      onClose={props.onClose}
      title={<b>{title}</b>}
      size="60rem"
      fullScreen={narrow}
      closeOnClickOutside={false}
    >
      {opened && <Steps {...props} />}
    </Modal>
  );
}
