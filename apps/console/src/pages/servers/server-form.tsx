import { Group, SegmentedControl, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { useChange, useInstallation } from '../../api/queries.js';
import { Form, type FormProps } from '../../ui/form.js';
import { ConnectorField } from './connector-field.js';
import type { SavedServer, Server } from './server.js';
import { CommandFields, CredentialFields, OptionFields } from './target-fields.js';
import { TlsFields } from './tls-fields.js';
import { settingsOf, valuesOf, type FieldsProps } from './values.js';

interface Props extends Pick<FormProps<SavedServer>, 'outcome' | 'onDone'> {
  /** The server to edit. Without it, one is added. */
  readonly server?: Server;
  /** Shown above the fields, which it may fill in. */
  readonly lead?: (form: FieldsProps['form']) => ReactNode;
}

export function ServerForm({ server, lead, ...ends }: Props): ReactNode {
  const form = useForm({ initialValues: valuesOf(server) });
  const { data: installation } = useInstallation();
  const change = useChange(async (client) => {
    const body = settingsOf(form.values, server);
    if (!server)
      return client.call('POST /servers', { body: { name: form.values.name.trim(), ...body } });
    if (Object.keys(body).length === 0) return { ...server, warnings: [] };
    return client.call('PATCH /servers/{name}', { name: server.name, body });
  });
  const byUrl = form.values.kind === 'URL';
  const plain = { required: true, autoCapitalize: 'none', autoComplete: 'off', spellCheck: false };
  return (
    <Form change={change} fields={form} submit={server ? 'Save' : 'Add server'} {...ends}>
      {lead?.(form)}
      {!server && installation?.stdioServers && (
        <SegmentedControl
          aria-label="How Gatehouse reaches it"
          w="fit-content"
          data={['URL', 'Command']}
          {...form.getInputProps('kind')}
        />
      )}
      <Group gap="sm" align="flex-start">
        {!server && (
          <TextInput
            label="Server name"
            description="It cannot be changed."
            flex="1 1 10rem"
            data-autofocus
            {...plain}
            {...form.getInputProps('name')}
          />
        )}
        <TextInput
          label={byUrl ? 'URL' : 'Program'}
          description={byUrl ? "The server's MCP endpoint." : 'Such as node, python3 or npx.'}
          placeholder={byUrl ? 'https://example.com/mcp' : undefined}
          flex="2 1 16rem"
          {...plain}
          {...form.getInputProps(byUrl ? 'url' : 'command')}
        />
      </Group>
      {byUrl && <ConnectorField form={form} server={server} />}
      {byUrl ? (
        <CredentialFields form={form} server={server} />
      ) : (
        <CommandFields form={form} server={server} />
      )}
      {byUrl && <TlsFields form={form} server={server} />}
      <OptionFields form={form} server={server} />
    </Form>
  );
}
