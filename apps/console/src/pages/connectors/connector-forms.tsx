import { NativeSelect, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { connectorCommand, type Answer } from '#libs/api-client';
import { useChange } from '../../api/queries.js';
import { CopyBlock, Secret } from '../../ui/block.js';
import { Form } from '../../ui/form.js';
import { Hint } from '../../ui/text.js';
import { OVERLAPS } from '../keys/durations.js';

type Issued = Answer<'POST /connectors'>;

export function StartCommand({ url }: { url: string }): ReactNode {
  return (
    <>
      <CopyBlock label="Command to run beside your servers" text={connectorCommand(url)} />
      <Hint>
        Put the token in GATEHOUSE_CONNECTOR_TOKEN. Give --allow once for each server&apos;s origin,
        such as http://10.0.0.5:4000.
      </Hint>
    </>
  );
}

const tokenOf = ({ token, url }: Issued): ReactNode => (
  <>
    <Secret label="Connector token" text={token} />
    <StartCommand url={url} />
  </>
);

export function AddConnector({ onDone }: { onDone: (added: Issued) => void }): ReactNode {
  const form = useForm({ initialValues: { name: '' } });
  const change = useChange((client) =>
    client.call('POST /connectors', { body: { name: form.values.name.trim() } }),
  );
  return (
    <Form change={change} fields={form} submit="Create connector" outcome={tokenOf} onDone={onDone}>
      <TextInput
        label="Connector name"
        description="Such as the network that it runs in. It cannot be changed."
        required
        autoComplete="off"
        data-autofocus
        {...form.getInputProps('name')}
      />
    </Form>
  );
}

export function RotateToken({ name, isRevoked }: { name: string; isRevoked: boolean }): ReactNode {
  const [overlap, setOverlap] = useInputState('1h');
  const change = useChange((client) =>
    client.call('POST /connectors/{name}/rotate', { name, body: { overlap } }),
  );
  return (
    <Form change={change} submit="Issue a new token" outcome={tokenOf}>
      {isRevoked ? (
        <Hint>The revoked tokens stay revoked.</Hint>
      ) : (
        <NativeSelect
          label="The old token stops working"
          description="Until then both work, so you can restart the instances one by one."
          data-autofocus
          data={OVERLAPS}
          value={overlap}
          onChange={setOverlap}
        />
      )}
    </Form>
  );
}
