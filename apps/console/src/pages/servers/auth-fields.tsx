import { Checkbox, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Pairs } from '../../ui/entries.js';
import { optionsOf } from '../../ui/records.js';
import { Fold } from './fold.js';
import { AUTH_TYPES } from './server.js';
import type { FieldsProps } from './values.js';

const TYPES = [{ value: '', label: 'None' }, ...optionsOf(AUTH_TYPES)];

const DISCOVERED = {
  issuer: 'Issuer',
  tokenEndpoint: 'Token endpoint',
  authorizationEndpoint: 'Authorization endpoint',
  revocationEndpoint: 'Revocation endpoint',
};

function ProviderFields({ form }: FieldsProps): ReactNode {
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        {Object.entries(DISCOVERED).map(([field, label]) => (
          <TextInput
            key={field}
            label={label}
            placeholder="Discovered"
            {...form.getInputProps(`auth.${field}`)}
          />
        ))}
        <TextInput label="Audience" {...form.getInputProps('auth.audience')} />
        <NativeSelect
          label="Send the secret"
          data={[
            { value: '', label: 'As the provider prefers' },
            { value: 'basic', label: 'In a Basic header' },
            { value: 'post', label: 'In the body' },
          ]}
          {...form.getInputProps('auth.clientAuthentication')}
        />
      </SimpleGrid>
      <TextInput
        label="Resource indicator"
        placeholder="The server's"
        disabled={form.values.auth.noResource}
        {...form.getInputProps('auth.resource')}
      />
      <Checkbox
        label="Send no resource indicator"
        {...form.getInputProps('auth.noResource', { type: 'checkbox' })}
      />
      <Pairs
        secret
        label="Parameters"
        noun="Parameter"
        description="Added to the request to the provider."
        {...form.getInputProps('auth.parameters')}
      />
    </>
  );
}

export function AuthFields({ form, server }: FieldsProps): ReactNode {
  const { type } = form.values.auth;
  const personal = type === 'personal';
  return (
    <>
      <NativeSelect
        label="OAuth"
        description={personal && 'People link their accounts. This needs company login.'}
        data={TYPES}
        {...form.getInputProps('auth.type')}
      />
      {type && (
        <>
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
            <TextInput
              label="Client ID"
              required={!personal}
              placeholder={personal ? 'Registered for you' : undefined}
              {...form.getInputProps('auth.clientId')}
            />
            <TextInput
              label="Client secret"
              type="password"
              autoComplete="new-password"
              placeholder={server?.auth?.hasClientSecret ? 'Kept, for the same client' : undefined}
              {...form.getInputProps('auth.clientSecret')}
            />
          </SimpleGrid>
          <TextInput
            label="Scopes"
            description="With spaces between them."
            placeholder="Those that the server names"
            {...form.getInputProps('auth.scopes')}
          />
          <Fold label="Provider settings" startsOpen={server?.auth !== undefined}>
            <ProviderFields form={form} />
          </Fold>
        </>
      )}
    </>
  );
}
