import { Radio, Stack, TagsInput, Text, TextInput } from '@mantine/core';
import { useForm, type UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { useChange } from '../../api/queries.js';
import { queryClient, VISIT } from '../../api/query-client.js';
import { useVisit } from '../../api/visit.js';
import { homeOf } from '../../entrance/sign-in.js';
import { Secret } from '../../ui/block.js';
import { Form } from '../../ui/form.js';
import { PublicAddress } from '../../ui/public-address.js';
import { changesIn } from '../../ui/records.js';
import { Note, Shown } from '../../ui/text.js';
import { mayTouch, ROLES, type Member, type Role } from './roles.js';

type Values = Pick<Member, 'email' | 'role' | 'groups'>;

function Rights({ form }: { form: UseFormReturnType<Values> }): ReactNode {
  const { member: visitor } = useVisit();
  const roles = (Object.keys(ROLES) as Role[]).filter((role) => mayTouch(visitor, role));
  return (
    <>
      <Radio.Group label="Role" {...form.getInputProps('role')}>
        <Stack gap={8} mt={6}>
          {roles.map((role) => (
            <Radio key={role} value={role} {...ROLES[role]} />
          ))}
        </Stack>
      </Radio.Group>
      <TagsInput
        label="Approver groups"
        description="A rule in the policy can ask for the vote of a group. Press Enter after each."
        {...form.getInputProps('groups')}
      />
    </>
  );
}

export function AddMember(): ReactNode {
  const { tenant } = useVisit();
  const form = useForm<Values>({ initialValues: { email: '', role: 'approver', groups: [] } });
  const change = useChange((client) =>
    client.call('POST /members', { body: { ...form.values, email: form.values.email.trim() } }),
  );

  const outcome = ({ email, apiKey }: Member & { apiKey: string }): ReactNode => (
    <>
      <Text size="sm">
        Gatehouse sends no email. Give <Shown>{email}</Shown> the key and the address.
      </Text>
      <Secret label="Member's key" text={apiKey} />
      <PublicAddress label="Sign-in address" path={homeOf(tenant.slug)} />
    </>
  );
  return (
    <Form change={change} fields={form} submit="Add" outcome={outcome}>
      <TextInput
        label="Email address"
        inputMode="email"
        autoComplete="off"
        required
        data-autofocus
        {...form.getInputProps('email')}
      />
      <Rights form={form} />
    </Form>
  );
}

export function EditMember({ member }: { member: Member }): ReactNode {
  const isSelf = useVisit().member?.id === member.id;
  const form = useForm<Values>({ initialValues: member });
  const { role, groups } = form.values;
  const change = useChange(async (client) => {
    const body = changesIn({ role, groups }, member);
    if (body) await client.call('PATCH /members/{id}', { id: member.id, body });
    if (isSelf) await queryClient.invalidateQueries({ queryKey: [VISIT] });
  });
  const warnings = [
    role === 'owner' &&
      'Making an owner revokes their keys, since any admin may have seen them. Issue a new one under Keys.',
    member.managed && 'Their role will no longer follow their groups at the provider.',
    isSelf && 'This is your own role. You may not be able to change it back.',
  ].filter(Boolean);
  return (
    <Form change={change} fields={form} submit="Save">
      <Rights form={form} />
      {role !== member.role && warnings.length > 0 && <Note tone="warn">{warnings.join(' ')}</Note>}
    </Form>
  );
}
