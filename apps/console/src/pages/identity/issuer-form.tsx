import { Checkbox, NativeSelect, TagsInput, TextInput } from '@mantine/core';
import { useForm, type UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { useChange, useInstallation } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Entries } from '../../ui/entries.js';
import { Form } from '../../ui/form.js';
import { changesIn, optionsOf } from '../../ui/records.js';
import { savedWithWarnings } from '../../ui/warnings.js';
import { IssuerKeys } from './issuer-keys.js';
import {
  changesOf,
  REPLAY_MODES,
  valuesOf,
  type Issuer,
  type IssuerValues,
} from './issuer-values.js';

function CallerFields({ form }: { form: UseFormReturnType<IssuerValues> }): ReactNode {
  return (
    <>
      <TextInput
        label="Roles claim"
        description="A claim's name, or a dotted path"
        required
        {...form.getInputProps('rolesClaim')}
      />
      <Checkbox
        label="Translate its values into roles"
        {...form.getInputProps('mapsRoles', { type: 'checkbox' })}
      />
      {form.values.mapsRoles && (
        <Entries<string | string[]>
          label="What each value gives"
          description="A value that is not listed gives no role."
          noun="Value"
          blank={[]}
          value={form.values.roleMap}
          onChange={(entries) => form.setFieldValue('roleMap', entries)}
        >
          {(roles, set) => <TagsInput label="Caller roles" value={[roles].flat()} onChange={set} />}
        </Entries>
      )}
      <NativeSelect
        label="Kind of token"
        data={optionsOf(REPLAY_MODES)}
        {...form.getInputProps('replay')}
      />
    </>
  );
}

export function IssuerForm({ of }: { of?: Issuer }): ReactNode {
  const { member } = useVisit();
  const apiUrl = useInstallation().data?.apiUrl ?? '';
  const form = useForm({ initialValues: valuesOf(of) });
  const { issuer, apiAccess } = form.values;
  const change = useChange(async (client) => {
    const all = changesOf(form.values, of);
    if (!of)
      return client.call('POST /issuers', { body: { ...all, issuer: issuer.trim(), apiAccess } });
    const body = changesIn(all, changesOf(valuesOf(of), of));
    return body ? client.call('PATCH /issuers/{id}', { id: of.id, body }) : { warnings: [] };
  });
  const setApiAccess = (on: boolean): void =>
    form.setValues({ apiAccess: on, audience: on ? apiUrl : '', replay: 'bearer' });

  return (
    <Form
      change={change}
      fields={form}
      submit={of ? 'Save' : 'Add'}

      outcome={savedWithWarnings('issuer')}
    >
      {!of && (
        <TextInput
          label="Issuer"
          description="What the iss claim must be, exactly. It cannot be changed later."
          placeholder="https://login.example.com"
          required
          data-autofocus
          {...form.getInputProps('issuer')}
        />
      )}
      {!of && member?.role === 'owner' && (
        <Checkbox
          label="Its tokens are for the API, and not for calling tools"
          description="A token then has the rights of the member whose verified address it names."
          checked={apiAccess}
          onChange={({ target }) => setApiAccess(target.checked)}
        />
      )}
      <TextInput
        label="Audience"
        description="What the aud claim must hold"
        required
        {...form.getInputProps('audience')}
      />
      <IssuerKeys form={form} before={of} />
      {!apiAccess && <CallerFields form={form} />}
      <TagsInput
        label="Algorithms"
        description={
          of
            ? 'Left empty, they stay as they are.'
            : 'Left empty: HS256 with a secret, and otherwise all that use public keys.'
        }
        splitChars={[' ', ',']}
        {...form.getInputProps('algorithms')}
      />
    </Form>
  );
}
