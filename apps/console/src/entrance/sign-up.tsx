import { Button, Stack, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Answer } from '#libs/api-client';
import { clientOf } from '../api/visit.js';
import { Secret } from '../ui/block.js';
import { Form } from '../ui/form.js';
import { Failure } from '../ui/states.js';
import { bearer, enter, signInWithKey } from './sign-in.js';

export type NewTenant = Answer<'POST /v1/tenants'>;

const slugOf = (name: string): string =>
  (
    name
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  ).join('-');

export function SignUp({
  needsToken,
  onDone,
}: {
  needsToken: boolean;
  onDone: (tenant: NewTenant) => void;
}): ReactNode {
  const form = useForm({
    initialValues: { name: '', slug: '', ownerEmail: '', token: '' },
    onValuesChange: ({ name, slug }, before) => {
      if (name !== before.name && slug === slugOf(before.name))
        form.setFieldValue('slug', slugOf(name));
    },
  });
  const change = useMutation({
    mutationFn: async () => {
      const { token, ...body } = form.values;
      return clientOf(undefined, needsToken ? bearer(token) : {}).call('POST /v1/tenants', {
        body,
      });
    },
    gcTime: 0,
  });
  return (
    <Form change={change} fields={form} submit="Create tenant" onDone={onDone}>
      <TextInput label="Company or team" required {...form.getInputProps('name')} />
      <TextInput
        label="Slug"
        description="It stands in your URLs, and cannot be changed."
        required
        {...form.getInputProps('slug')}
      />
      <TextInput label="Your email" type="email" required {...form.getInputProps('ownerEmail')} />
      {needsToken && (
        <TextInput
          type="password"
          label="Operator's token"
          description="Whoever runs this Gatehouse has it."
          required
          {...form.getInputProps('token')}
        />
      )}
    </Form>
  );
}

export function OwnerKey({ tenant: { apiKey } }: { tenant: NewTenant }): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => signInWithKey(apiKey),
    onSuccess: (slug) => enter(slug, '/start'),
  });
  return (
    <Stack>
      <Secret label="The owner's key" text={apiKey} />
      {error && <Failure error={error} />}
      <Button loading={isPending} onClick={() => mutate()}>
        I have stored it, continue
      </Button>
    </Stack>
  );
}
