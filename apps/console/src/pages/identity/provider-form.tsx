import { Checkbox, NativeSelect, TagsInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { useChange } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Entries } from '../../ui/entries.js';
import { Form } from '../../ui/form.js';
import { PublicAddress } from '../../ui/public-address.js';
import { Note } from '../../ui/text.js';
import { ROLES } from '../members/roles.js';
import { ProviderExtras } from './provider-extras.js';
import { bodyOf, valuesOf, type Rights } from './provider-values.js';
import type { Provider } from './provider.js';

const MEMBER_ROLES = [
  { value: '', label: 'Not a member' },
  ...Object.entries(ROLES)
    .filter(([role]) => role !== 'owner')
    .map(([value, { label }]) => ({ value, label })),
];

const rightsInputs = (rights: Rights, set: (rights: Rights) => void): ReactNode => (
  <>
    <NativeSelect
      label="Member role"
      data={MEMBER_ROLES}
      value={rights.memberRole ?? ''}
      onChange={({ target }) =>
        set({ ...rights, memberRole: (target.value || undefined) as Rights['memberRole'] })
      }
    />
    <TagsInput
      label="Caller roles"
      value={rights.roles ?? []}
      onChange={(roles) => set({ ...rights, roles })}
    />
    <TagsInput
      label="Approver groups"
      value={rights.approverGroups ?? []}
      onChange={(approverGroups) => set({ ...rights, approverGroups })}
    />
  </>
);

export function ProviderForm({ of: before }: { of: Provider | null }): ReactNode {
  const { tenant } = useVisit();

  const form = useForm({ initialValues: valuesOf(before) });
  const { issuer, clientId, dropSecret, groups } = form.values;
  const change = useChange(async (client) =>
    client.call('PUT /login-provider', { body: bodyOf(form.values) }),
  );
  const isSameClient = before?.issuer === issuer.trim() && before.clientId === clientId.trim();
  const keepsSecret = isSameClient && before.hasSecret;
  return (
    <Form change={change} fields={form} submit={before ? 'Save' : 'Connect'}>
      {!before && (
        <PublicAddress
          label="Register a web application with this redirect URI"
          path={`/v1/tenants/${tenant.slug}/login/callback`}
        />
      )}
      <TextInput
        label="Issuer"
        description="Exactly as the provider writes it"
        placeholder="https://login.example.com"
        required
        data-autofocus
        {...form.getInputProps('issuer')}
      />
      <TextInput label="Client ID" required {...form.getInputProps('clientId')} />
      <TextInput
        type="password"
        label="Client secret"
        description={`Leave it empty ${keepsSecret ? 'to keep the stored one' : 'for a public client'}.`}
        autoComplete="new-password"
        disabled={dropSecret}
        {...form.getInputProps('clientSecret')}
      />
      {before?.hasSecret && (
        <Checkbox
          label="Use no secret: this is a public client"
          {...form.getInputProps('dropSecret', { type: 'checkbox' })}
        />
      )}
      {before && !isSameClient && (
        <Note tone="warn">
          A new issuer or client ends every login, and the stored secret is not kept. A new issuer
          also removes the managed members.
        </Note>
      )}
      <Entries<Rights>
        label="What each group gives"
        description="A member role opens this console. Caller roles are those that the policy uses."
        noun="Group"
        blank={{}}
        value={groups}
        onChange={(entries) => form.setFieldValue('groups', entries)}
      >
        {rightsInputs}
      </Entries>
      <TagsInput
        label="Caller roles of everyone who signs in"
        {...form.getInputProps('defaultRoles')}
      />
      <ProviderExtras form={form} />
    </Form>
  );
}
