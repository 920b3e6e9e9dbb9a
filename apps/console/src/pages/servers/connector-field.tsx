import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAll } from '../../api/queries.js';
import type { FieldsProps } from './values.js';

/** It shows only in a tenant that has a connector. */
export function ConnectorField({ form, server }: FieldsProps): ReactNode {
  const { data: connectors = [] } = useAll('GET /connectors', {});
  if (connectors.length === 0) return null;
  const choices = connectors.map(({ name, status }) => ({
    value: name,
    label: status === 'connected' ? name : `${name} (${status})`,
  }));
  return (
    <NativeSelect
      label="Connector"
      description={
        server
          ? 'A connector sees the credentials, so after a change they must be given again.'
          : 'For a server that Gatehouse cannot reach itself. Give the URL as the connector sees it.'
      }
      data={[{ value: '', label: 'None: Gatehouse connects directly' }, ...choices]}
      {...form.getInputProps('connector')}
    />
  );
}
