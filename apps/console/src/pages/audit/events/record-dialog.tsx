import { Group, Modal, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { isErased, labelOf } from '#libs/contracts/event-types';
import type { EventView } from '#libs/contracts/events';
import { callHref, sessionHref } from '../../../ui/address.js';
import { CopyBlock } from '../../../ui/block.js';
import { Note, Shown, To } from '../../../ui/text.js';

export function Erased(): ReactNode {
  return (
    <Note tone="plain">
      The details were erased, by retention or on request. The time, the type and the outcome remain
      in the chain.
    </Note>
  );
}

/** One for the whole list, so that it stays open when its row is pushed off a live page. */
export function RecordDialog({
  event,
  onClose,
}: {
  event: EventView | undefined;
  onClose: () => void;
}): ReactNode {
  const { callId, session } = event ?? {};
  return (
    <Modal
      opened={event !== undefined}
      onClose={onClose}
      title={<b>{event && <Shown>{`Record ${event.seq}: ${labelOf(event.type)}`}</Shown>}</b>}
    >
      {event && (
        <Stack gap="sm">
          {isErased(event) && <Erased />}
          {(callId ?? session) && (
            <Group fz="sm">
              {callId && <To href={callHref(callId)}>Open the call</To>}
              {session && <To href={sessionHref(session)}>Open the session</To>}
            </Group>
          )}
          <CopyBlock label="The full record" text={JSON.stringify(event, null, 2)} />
        </Stack>
      )}
    </Modal>
  );
}
