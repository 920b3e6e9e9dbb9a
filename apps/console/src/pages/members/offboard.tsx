import { Group, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import type { Answer } from '#libs/api-client';
import { useAll, useChange } from '../../api/queries.js';
import { agentHref } from '../../ui/address.js';
import { Form } from '../../ui/form.js';
import { Facts, Note, Shown, Tags, To } from '../../ui/text.js';

type Revoked = Answer<'POST /people/offboard'>;

function Agents({ ids }: { ids: readonly string[] }): ReactNode {
  const { data } = useAll('GET /agents', {});
  return (
    <Group gap="xs">
      {ids.map((id) => (
        <To key={id} href={agentHref(id)}>
          {data?.find((agent) => agent.id === id)?.name ?? id}
        </To>
      ))}
    </Group>
  );
}

function Receipt({ of }: { of: Revoked }): ReactNode {
  const wasUnknown = !of.matched;
  return (
    <>
      <Note tone={wasUnknown ? 'warn' : 'good'}>
        <Shown>{of.email}</Shown> is refused from now on.{' '}
        {wasUnknown && 'Nobody here had this address, so check its spelling.'}
      </Note>
      <Facts
        of={{
          Membership: of.member ? 'Removed' : 'None',
          'Identities refused': of.people.length,
          'Logins ended': of.logins.length,
          'MCP clients signed out': of.grants,
          'API keys revoked': of.apiKeys.length,
          'Approvals voided': of.approvals.length,
          'Accounts unlinked': of.linkedAccounts.length > 0 ? <Tags of={of.linkedAccounts} /> : 0,
          'Agents suspended': of.agents.length > 0 ? <Agents ids={of.agents} /> : 0,
        }}
      />
    </>
  );
}

export function Offboard({ email }: { email: string }): ReactNode {
  const form = useForm({ initialValues: { email, reason: '' } });
  const change = useChange((client) =>
    client.call('POST /people/offboard', {
      body: { email: form.values.email.trim(), reason: form.values.reason || undefined },
    }),
  );

  return (
    <Form
      danger
      change={change}
      fields={form}
      submit="Offboard"
      outcome={(revoked) => <Receipt of={revoked} />}
    >
      <Text size="sm">
        This ends their logins, removes them as a member with their keys, unlinks their accounts,
        suspends their agents and voids their open approvals. Reinstating them restores none of it.
      </Text>
      <TextInput
        label="Email address"
        inputMode="email"
        autoComplete="off"
        required
        data-autofocus
        {...form.getInputProps('email')}
      />
      <TextInput label="Reason" description="For the audit log" {...form.getInputProps('reason')} />
    </Form>
  );
}
