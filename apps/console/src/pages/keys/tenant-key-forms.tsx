import { Checkbox, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { useChange } from '../../api/queries.js';
import { Form } from '../../ui/form.js';

export type TenantKey = Item<'GET /keys'>;

type Props = { active: TenantKey };

const AFTERWARDS: Readonly<Record<TenantKey['purpose'], string>> = {
  audit: 'The old key is kept, so earlier records still verify.',
  checkpoint: 'The old key is kept, so earlier checkpoints still verify.',
  token: 'Tokens of the old key work for 16 more minutes. Then it is erased.',
  data: 'Stored values are encrypted again. The old key is erased after 65 minutes, once nothing needs it.',
};

export function RotateTenantKey({ active: { purpose } }: Props): ReactNode {
  const [retireNow, setRetireNow] = useInputState(false);
  const change = useChange((client) =>
    client.call('POST /keys/{purpose}/rotate', { purpose, body: { retireNow } }),
  );
  return (
    <Form change={change} submit="Rotate" danger={retireNow}>
      <Text size="sm">A new key takes over, and calls go on. {AFTERWARDS[purpose]}</Text>
      {purpose === 'token' && (
        <Checkbox
          label="Refuse all earlier tokens at once"
          description="For a leak. Clients refresh their tokens, and nobody signs in again."
          checked={retireNow}
          onChange={setRetireNow}
        />
      )}
    </Form>
  );
}

export function ScheduleTenantKey({ active: { purpose, rotateEvery } }: Props): ReactNode {
  const form = useForm({ initialValues: { every: rotateEvery ?? '' } });
  const change = useChange((client) =>
    client.call('PUT /keys/{purpose}/schedule', {
      purpose,
      body: { every: form.values.every.trim() || null },
    }),
  );
  return (
    <Form change={change} fields={form} submit="Save">
      <TextInput
        label="Rotate every"
        description="From 1d to 3650d, counted from when the active key was made. Leave it empty for no schedule."
        placeholder="90d"
        data-autofocus
        {...form.getInputProps('every')}
      />
    </Form>
  );
}
