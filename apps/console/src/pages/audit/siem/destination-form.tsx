import { Checkbox, NativeSelect, NumberInput, TextInput } from '@mantine/core';
import { useForm, type UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Body } from '#libs/api-client';
import { visible } from '#libs/base/text';
import { useChange } from '../../../api/queries.js';
import { Pairs, type Entry } from '../../../ui/entries.js';
import { Form } from '../../../ui/form.js';
import { changesIn, recordOf } from '../../../ui/records.js';
import { Note } from '../../../ui/text.js';
import { FORMATS, type Destination } from './destination.js';

interface Values {
  description: string;
  format: Destination['format'];
  url: string;
  replacesCredentials: boolean;
  headers: Entry<string>[];
  oauth: Record<'tokenUrl' | 'clientId' | 'clientSecret', string>;
  start: number | string;
  batchSize: number | string;
}

interface FieldsProps {
  readonly form: UseFormReturnType<Values>;
  /** The destination that is edited. */
  readonly of?: Destination;
}

const valuesOf = (of?: Destination): Values => ({
  description: of?.description ?? '',
  format: of?.format ?? 'splunk_hec',
  url: '',
  replacesCredentials: !of,
  headers: [],
  oauth: { tokenUrl: '', clientId: '', clientSecret: '' },
  start: '',
  batchSize: of?.batchSize ?? 500,
});

const given = (text: string): string | undefined => text.trim() || undefined;

/** What is left empty is not sent. */
function bodyOf(values: Values): Body<'PATCH /siem-destinations/{id}'> {
  const { format, oauth, start } = values;
  const credentials =
    format === 'sentinel'
      ? { oauth: { ...oauth, tokenUrl: given(oauth.tokenUrl), clientId: given(oauth.clientId) } }
      : { headers: recordOf(values.headers) };
  return {
    description: given(values.description) ?? null,
    format,
    url: given(values.url),
    ...(values.replacesCredentials && credentials),
    start: start === '' ? undefined : Number(start),
    batchSize: Number(values.batchSize),
  };
}

function Credentials({ form, of }: FieldsProps): ReactNode {
  const { format } = form.values;
  if (format !== 'sentinel')
    return (
      <Pairs
        secret
        label="Headers"
        noun="Header"
        description={`${FORMATS[format].headers ?? ''} They are stored encrypted, and never shown again.`}
        {...form.getInputProps('headers')}
      />
    );
  const kept =
    of?.format === 'sentinel'
      ? { description: 'Leave it empty to keep the stored one.' }
      : { required: true };
  return (
    <>
      <TextInput
        label="Token URL"
        placeholder="https://login.microsoftonline.com/TENANT/oauth2/v2.0/token"
        inputMode="url"
        {...kept}
        {...form.getInputProps('oauth.tokenUrl')}
      />
      <TextInput label="Client ID" {...kept} {...form.getInputProps('oauth.clientId')} />
      <TextInput
        label="Client secret"
        type="password"
        autoComplete="new-password"
        required
        {...form.getInputProps('oauth.clientSecret')}
      />
    </>
  );
}

function Fields({ form, of }: FieldsProps): ReactNode {
  return (
    <>
      <TextInput label="Name" data-autofocus {...form.getInputProps('description')} />
      <NativeSelect
        label="Receiver"
        data={Object.entries(FORMATS).map(([value, { label }]) => ({ value, label }))}
        {...form.getInputProps('format')}
      />
      <TextInput
        label="URL"
        description={
          of
            ? `Leave it empty to keep the stored one, at ${visible(of.origin)}.`
            : 'It is stored encrypted, and only its origin is shown again.'
        }
        placeholder={FORMATS[form.values.format].example}
        inputMode="url"
        autoComplete="off"
        required={!of}
        {...form.getInputProps('url')}
      />
      {of && (
        <Checkbox
          label="Replace the stored credentials"
          description="Otherwise they are kept, unless the URL gets another origin."
          {...form.getInputProps('replacesCredentials', { type: 'checkbox' })}
        />
      )}
      {form.values.replacesCredentials && <Credentials form={form} of={of} />}
      <NumberInput
        label="First record to send"
        description={`1 sends the whole log. Leave it empty to ${of ? 'go on from where it is' : 'send only new events'}.`}
        min={1}
        allowDecimal={false}
        hideControls
        {...form.getInputProps('start')}
      />
      <NumberInput
        label="Events in one request"
        min={1}
        allowDecimal={false}
        hideControls
        required
        {...form.getInputProps('batchSize')}
      />
    </>
  );
}

export function AddDestination(): ReactNode {
  const [, navigate] = useLocation();
  const form = useForm({ initialValues: valuesOf() });
  const change = useChange(async (client) => {
    const { oauth, url = '', ...rest } = bodyOf(form.values);
    const app = oauth && { tokenUrl: '', clientId: '', ...oauth };
    return client.call('POST /siem-destinations', { body: { ...rest, url, oauth: app } });
  });
  return (
    <Form
      change={change}
      fields={form}
      submit="Add"
      onDone={({ id }) => navigate(`/audit/siem/${id}`)}
    >
      <Fields form={form} />
    </Form>
  );
}

export function EditDestination({ of }: { of: Destination }): ReactNode {
  const form = useForm({ initialValues: valuesOf(of) });
  const change = useChange(async (client) => {
    const body = changesIn(bodyOf(form.values), of);
    return body && client.call('PATCH /siem-destinations/{id}', { id: of.id, body });
  });
  const outcome = (saved?: { warnings: string[] }): ReactNode =>
    saved?.warnings.length ? (
      <Note tone="warn">{`Saved, but ${saved.warnings.join('; ')}.`}</Note>
    ) : null;
  return (
    <Form change={change} fields={form} submit="Save" outcome={outcome}>
      <Fields form={form} of={of} />
    </Form>
  );
}
