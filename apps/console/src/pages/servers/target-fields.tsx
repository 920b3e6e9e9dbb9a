import { Checkbox, NativeSelect, SimpleGrid, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Pairs } from '../../ui/entries.js';
import { AuthFields } from './auth-fields.js';
import { Fold } from './fold.js';
import { HOME_KINDS } from './server.js';
import { valuesOf, type FieldsProps, type ServerValues } from './values.js';

interface Secrets extends FieldsProps {
  readonly field: keyof ServerValues['replace'];
  readonly label: string;
  readonly description: string;
  readonly children: ReactNode;
}

/** Fields for something secret. If it is stored already, they show only on request. */
function Replaceable({ form, server, field, children, ...words }: Secrets): ReactNode {
  return (
    <>
      {!valuesOf(server).replace[field] && (
        <Checkbox {...words} {...form.getInputProps(`replace.${field}`, { type: 'checkbox' })} />
      )}
      {form.values.replace[field] && children}
    </>
  );
}

export function CredentialFields(props: FieldsProps): ReactNode {
  const { form, server } = props;
  return (
    <Fold label="Credentials" startsOpen={server !== undefined}>
      <Replaceable
        {...props}
        field="headers"
        label="Replace the stored headers"
        description="Otherwise they are kept, unless the URL's origin or the connector changes."
      >
        <Pairs
          secret
          label="Headers"
          noun="Header"
          description="Sent with every request, stored encrypted and never shown again."
          {...form.getInputProps('headers')}
        />
      </Replaceable>
      <Replaceable
        {...props}
        field="auth"
        label="Replace the OAuth settings"
        description="With another provider, client or scope, people must link their accounts again."
      >
        <AuthFields {...props} />
      </Replaceable>
    </Fold>
  );
}

export function CommandFields(props: FieldsProps): ReactNode {
  const { form } = props;
  const lines = (field: string, label: string, description = 'One on each line.'): ReactNode => (
    <Textarea
      label={label}
      description={description}
      rows={2}
      resize="vertical"
      spellCheck={false}
      autoCapitalize="none"
      {...form.getInputProps(field)}
    />
  );
  return (
    <>
      {lines('args', 'Arguments')}
      <Replaceable
        {...props}
        field="env"
        label="Replace the stored variables"
        description="Otherwise they are kept, unless the program or its arguments change."
      >
        <Pairs
          secret
          label="Variables"
          noun="Variable"
          description="Its environment, stored encrypted and never shown again."
          {...form.getInputProps('env')}
        />
      </Replaceable>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        {lines('sandbox.read', 'Folders it may read')}
        {lines('sandbox.write', 'Folders it may write')}
      </SimpleGrid>
      <NativeSelect
        label="Home"
        description="Where it keeps its files from one session to the next."
        data={Object.entries(HOME_KINDS).map(([value, label]) => ({ value, label }))}
        {...form.getInputProps('sandbox.home')}
      />
      {lines(
        'sandbox.hosts',
        'Hosts it may reach',
        'One on each line, such as api.example.com, db.example.com:5432 or *.example.com.',
      )}
      <Checkbox
        label="It may use the network"
        description="Any public host. If hosts are named above, it reaches only those."
        {...form.getInputProps('sandbox.network', { type: 'checkbox' })}
      />
    </>
  );
}

export function OptionFields({ form, server }: FieldsProps): ReactNode {
  return (
    <Fold label="Options" startsOpen={server !== undefined}>
      <TextInput
        label="Timeout"
        description="How long a call may go without an answer or progress, such as 30s or 10m."
        required
        {...form.getInputProps('timeout')}
      />
      <Checkbox
        label="Let arguments pass that do not fit a tool's schema"
        description="They are recorded instead of refused."
        {...form.getInputProps('warnOnly', { type: 'checkbox' })}
      />
      <Checkbox
        label="Keep a tool in use when only its text changes"
        description="Agents go on seeing the titles and descriptions that were accepted."
        {...form.getInputProps('keepText', { type: 'checkbox' })}
      />
      <Checkbox
        label="It may ask for the client's model (sampling)"
        {...form.getInputProps('sampling', { type: 'checkbox' })}
      />
      <Checkbox
        label="It may ask for the client's roots"
        description="Some servers take them in place of their own allowed folders."
        {...form.getInputProps('roots', { type: 'checkbox' })}
      />
    </Fold>
  );
}
