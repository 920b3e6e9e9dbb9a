import { NativeSelect, SimpleGrid, Text } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useChange } from '../../api/queries.js';
import { Form } from '../../ui/form.js';
import { Tag, type Tone } from '../../ui/text.js';
import type { Tool } from './server.js';

export const ANNOTATE = 'PUT /servers/{name}/tools/{tool}/annotations';

const ANNOTATIONS: readonly { key: keyof Tool['annotations']; label: string; tone: Tone }[] = [
  { key: 'readOnly', label: 'Read-only', tone: 'good' },
  { key: 'destructive', label: 'Destructive', tone: 'bad' },
  { key: 'idempotent', label: 'Idempotent', tone: 'plain' },
  { key: 'openWorld', label: 'Open world', tone: 'plain' },
];

/** What the policy sees. One that is false shows only if an override made it so. */
export function AnnotationTags({ tool: { annotations, overrides } }: { tool: Tool }): ReactNode {
  return ANNOTATIONS.map(({ key, label, tone }) => {
    const holds = annotations[key];
    const overridden = overrides[key] === holds;
    if (!holds && !overridden) return null;
    const text = holds ? label : `Not ${label.toLowerCase()}`;
    return (
      <Tag key={key} tone={holds ? tone : 'plain'}>
        {overridden ? `${text} (overridden)` : text}
      </Tag>
    );
  });
}

export function AnnotationForm({ server, tool }: { server: string; tool: Tool }): ReactNode {
  const [body, setBody] = useState(tool.overrides);
  const change = useChange((client) =>
    client.call(ANNOTATE, { name: server, tool: tool.name, body }),
  );
  return (
    <Form change={change} submit="Save">
      <Text size="sm">
        The policy selects tools by these annotations. They are the server's own claims, unless you
        override them.
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        {ANNOTATIONS.map(({ key, label }) => (
          <NativeSelect
            key={key}
            label={label}
            data={[
              { value: '', label: 'As the server says' },
              { value: 'true', label: 'Yes' },
              { value: 'false', label: 'No' },
            ]}
            value={String(body[key] ?? '')}
            onChange={({ target: { value } }) =>
              setBody({ ...body, [key]: value ? value === 'true' : undefined })
            }
          />
        ))}
      </SimpleGrid>
    </Form>
  );
}
