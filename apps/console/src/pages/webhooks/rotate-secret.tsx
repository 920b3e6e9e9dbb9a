import { NativeSelect } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useChange } from '../../api/queries.js';
import { Secret } from '../../ui/block.js';
import { Form } from '../../ui/form.js';
import { OVERLAPS } from '../keys/durations.js';

export const secretOf = ({ secret }: { secret: string }): ReactNode => (
  <Secret label="Signing secret" text={secret} />
);

export function RotateSecret({ id }: { id: string }): ReactNode {
  const [overlap, setOverlap] = useInputState('1h');
  const change = useChange((client) =>
    client.call('POST /webhooks/{id}/rotate', { id, body: { overlap } }),
  );

  return (
    <Form change={change} submit="Rotate" outcome={secretOf}>
      <NativeSelect
        label="The old secret stops signing"
        description="Until then each message has both signatures. This ends an earlier overlap."
        data-autofocus
        data={OVERLAPS}
        value={overlap}
        onChange={setOverlap}
      />
    </Form>
  );
}
