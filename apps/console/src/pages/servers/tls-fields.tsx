import { Button, Checkbox, FileButton, Stack, Textarea } from '@mantine/core';
import { useRef, type ReactNode } from 'react';
import { Fold } from './fold.js';
import type { FieldsProps } from './values.js';

/** Far above the API's limit, so that a wrong file is refused before it is read. */
const MAX_FILE_BYTES = 2 ** 18;

interface Props extends Pick<FieldsProps, 'form'> {
  readonly field: 'ca' | 'cert' | 'key';
  readonly label: string;
  readonly description: string;
}

function PemField({ form, field, label, description }: Props): ReactNode {
  const reset = useRef<() => void>(null);
  const path = `tls.${field}`;
  const load = async (file: File): Promise<void> => {
    if (file.size > MAX_FILE_BYTES) throw new Error('This file is too large to be a certificate.');
    if (file.size === 0) throw new Error('This file is empty.');
    form.setFieldValue(path, await file.text());
  };
  const choose = (file: File | null): void => {
    if (!file) return;
    void load(file)
      .catch(({ message }: Error) => form.setFieldError(path, message))
      // Or choosing the same file again would do nothing.
      .finally(() => reset.current?.());
  };
  const isSecret = field === 'key' || form.values.tls[field].includes('PRIVATE KEY');
  return (
    <Stack gap={4}>
      <Textarea
        label={label}
        description={description}
        classNames={{ input: isSecret ? 'concealed' : undefined }}
        rows={2}
        resize="vertical"
        spellCheck={false}
        autoCapitalize="none"
        autoComplete="off"
        {...form.getInputProps(path)}
      />
      <FileButton resetRef={reset} onChange={choose}>
        {(props) => (
          <Button
            variant="default"
            size="compact-sm"
            w="fit-content"
            aria-label={`Choose a file: ${label}`}
            {...props}
          >
            Choose a file
          </Button>
        )}
      </FileButton>
    </Stack>
  );
}

export function TlsFields({ form, server }: FieldsProps): ReactNode {
  const { removeCa, removeCert } = form.values.tls;
  const [hasCa, hasCert] = [Boolean(server?.tls?.ca.length), Boolean(server?.tls?.cert.length)];
  const KEPT = 'Leave it empty to keep the stored one.';
  return (
    <Fold label="Certificates" startsOpen={hasCa || hasCert}>
      {hasCa && (
        <Checkbox
          label="Remove the stored CA"
          {...form.getInputProps('tls.removeCa', { type: 'checkbox' })}
        />
      )}
      {!removeCa && (
        <PemField
          form={form}
          field="ca"
          label="CA certificate"
          description={
            hasCa
              ? `${KEPT} With another CA, the server's credentials must be given again.`
              : "In PEM, if the server's certificate is from a private CA. No other is then trusted."
          }
        />
      )}
      {hasCert && (
        <Checkbox
          label="Remove the stored client certificate and key"
          {...form.getInputProps('tls.removeCert', { type: 'checkbox' })}
        />
      )}
      {!removeCert && (
        <>
          <PemField
            form={form}
            field="cert"
            label="Client certificate"
            description={hasCert ? KEPT : 'In PEM, with its chain, if the server demands one.'}
          />
          <PemField
            form={form}
            field="key"
            label="Private key"
            description="Unless it is in the certificate's file. Stored encrypted and never shown again."
          />
        </>
      )}
    </Fold>
  );
}
