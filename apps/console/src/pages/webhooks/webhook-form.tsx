import { Checkbox, Radio, Stack, Text, TextInput } from '@mantine/core';
import { useForm, type UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { visible } from '#libs/base/text';
import { useChange } from '../../api/queries.js';
import { Form } from '../../ui/form.js';
import { changesIn } from '../../ui/records.js';
import { ALL_EVENTS, EVENTS, FORMATS, type Webhook } from './events.js';
import { secretOf } from './rotate-secret.js';

type Values = Pick<Webhook, 'format' | 'events'> & { url: string; description: string };

function bodyOf({ url, description, ...rest }: Values): Omit<Values, 'description'> & {
  description: string | null;
} {
  if (rest.events.length === 0) throw new Error('Choose at least one event.');
  return { ...rest, url: url.trim(), description: description.trim() || null };
}

function Fields({ form, origin }: { form: UseFormReturnType<Values>; origin?: string }): ReactNode {
  const example =
    form.values.format === 'slack' ? 'https://hooks.slack.com/services/…' : 'https://…';
  return (
    <>
      <TextInput
        label="Name"
        placeholder="Security channel"
        data-autofocus
        {...form.getInputProps('description')}
      />
      <Radio.Group label="Format" {...form.getInputProps('format')}>
        <Stack gap={8} mt={6}>
          <Radio
            value="standard"
            label={FORMATS.standard}
            description="JSON, signed as Standard Webhooks says"
          />
          <Radio value="slack" label={FORMATS.slack} description="For an incoming webhook" />
        </Stack>
      </Radio.Group>
      <TextInput
        label="URL"
        description={
          origin
            ? `Leave it empty to keep the stored one, at ${visible(origin)}.`
            : 'It is stored encrypted, and only its origin is shown again.'
        }
        placeholder={origin ? undefined : example}
        inputMode="url"
        autoComplete="off"
        required={!origin}
        {...form.getInputProps('url')}
      />
      <Checkbox.Group label="Send a message when" {...form.getInputProps('events')}>
        <Stack gap={8} mt={6}>
          {ALL_EVENTS.map((event) => (
            <Checkbox key={event} value={event} label={EVENTS[event]} />
          ))}
        </Stack>
      </Checkbox.Group>
    </>
  );
}

export function AddWebhook(): ReactNode {
  const [, navigate] = useLocation();
  const form = useForm<Values>({
    initialValues: { url: '', description: '', format: 'standard', events: ALL_EVENTS },
  });
  const change = useChange(async (client) =>
    client.call('POST /webhooks', { body: bodyOf(form.values) }),
  );

  const outcome = (added: Webhook & { secret: string }): ReactNode => (
    <>
      <Text size="sm">
        {added.format === 'slack'
          ? 'Slack does not need this secret.'
          : "Your receiver checks each message's signature with this secret."}
      </Text>
      {secretOf(added)}
    </>
  );
  return (
    <Form
      change={change}
      fields={form}
      submit="Add"
      outcome={outcome}
      onDone={({ id }) => navigate(`/webhooks/${id}`)}
    >
      <Fields form={form} />
    </Form>
  );
}

export function EditWebhook({ of }: { of: Webhook }): ReactNode {
  const { id, format, events, description, origin } = of;
  const form = useForm<Values>({
    initialValues: { url: '', description: description ?? '', format, events },
  });
  const change = useChange(async (client) => {
    const body = changesIn(bodyOf(form.values), { ...of, url: '' });
    if (body) await client.call('PATCH /webhooks/{id}', { id, body });
  });
  return (
    <Form change={change} fields={form} submit="Save">
      <Fields form={form} origin={origin} />
    </Form>
  );
}
