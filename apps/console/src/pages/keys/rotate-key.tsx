import { NativeSelect } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useChange } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { signInWithKey } from '../../entrance/sign-in.js';
import { Secret } from '../../ui/block.js';
import { Form } from '../../ui/form.js';
import { Note } from '../../ui/text.js';
import { lifetimeOf, LIFETIMES, OVERLAPS } from './durations.js';

export function RotateKey({ keyId }: { keyId: string }): ReactNode {
  const signedInWithIt = useVisit().keyId === keyId;
  const [overlap, setOverlap] = useInputState('1h');
  const [lifetime, setLifetime] = useInputState('');
  const change = useChange(async (client) => {
    const { apiKey } = await client.call('POST /api-keys/{keyId}/rotate', {
      keyId,
      body: { overlap, ...(lifetime && { expiresIn: lifetimeOf(lifetime) }) },
    });
    // The new key must be shown even if this fails.
    if (signedInWithIt) await signInWithKey(apiKey).catch(() => undefined);
    return apiKey;
  });

  return (
    <Form change={change} submit="Rotate" outcome={(key) => <Secret label="New key" text={key} />}>
      {signedInWithIt && (
        <Note>You signed in with this key. This browser will go on with the new one.</Note>
      )}
      <NativeSelect
        label="The old key stops working"
        description="Until then both work. This never extends the old key's life."
        data-autofocus
        data={OVERLAPS}
        value={overlap}
        onChange={setOverlap}
      />
      <NativeSelect
        label="The new key expires"
        data={[{ value: '', label: 'After as long as the old one was issued for' }, ...LIFETIMES]}
        value={lifetime}
        onChange={setLifetime}
      />
    </Form>
  );
}
