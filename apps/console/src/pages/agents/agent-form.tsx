import { NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import type { Client } from '#libs/api-client';
import { visible } from '#libs/base/text';
import { useAll, useChange } from '../../api/queries.js';
import { Form } from '../../ui/form.js';
import { changesIn } from '../../ui/records.js';
import type { Agent, NewAgent } from './agent.js';
import { RoleFields } from './role-fields.js';

type Settings = Pick<Agent, 'name' | 'roles' | 'owner'>;

interface Props<Result> {
  readonly initial: Settings;
  readonly submit: string;
  readonly save: (client: Client, body: Settings) => Promise<Result>;
  readonly onDone?: (result: Result) => void;
}

function AgentForm<Result>({ initial, save, ...rest }: Props<Result>): ReactNode {
  const { name, roles, owner } = initial;
  const form = useForm({ initialValues: { name, roles, owner: owner ?? '' } });
  const { data: members = [] } = useAll('GET /members', {});
  const change = useChange((client) =>
    save(client, { ...form.values, owner: form.values.owner || null }),
  );
  return (
    <Form change={change} fields={form} {...rest}>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <TextInput
          label="Agent name"
          description="As the audit log will show it."
          required
          autoComplete="off"
          data-autofocus
          {...form.getInputProps('name')}
        />
        <NativeSelect
          label="Owner"
          description="The member who answers for it."
          data={[
            { value: '', label: 'Nobody' },
            ...members.map(({ id, email }) => ({ value: id, label: visible(email) })),
          ]}
          {...form.getInputProps('owner')}
        />
      </SimpleGrid>
      <RoleFields
        value={form.values.roles}
        onChange={(chosen) => form.setFieldValue('roles', chosen)}
      />
    </Form>
  );
}

export function AddAgent({
  name = '',
  onDone,
}: {
  name?: string;
  onDone: (added: NewAgent) => void;
}): ReactNode {
  return (
    <AgentForm
      initial={{ name, roles: ['user'], owner: null }}
      submit="Create agent"
      save={(client, body) => client.call('POST /agents', { body })}
      onDone={onDone}
    />
  );
}

export function EditAgent({ agent }: { agent: Agent }): ReactNode {
  return (
    <AgentForm
      initial={agent}
      submit="Save"
      save={async (client, settings) => {
        const body = changesIn(settings, agent);
        if (body) await client.call('PATCH /agents/{id}', { id: agent.id, body });
      }}
    />
  );
}
