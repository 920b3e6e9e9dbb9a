import { Group, Stack, Text, Title } from '@mantine/core';
import { memo, type ReactNode } from 'react';
import { usePages } from '../../api/queries.js';
import { Action, Confirm } from '../../ui/action.js';
import { eventsHref } from '../../ui/address.js';
import { Block } from '../../ui/block.js';
import { Section } from '../../ui/page.js';
import { LoadedList } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Facts, Shown, Tag, To } from '../../ui/text.js';
import { ANNOTATE, AnnotationForm, AnnotationTags } from './annotations.js';
import { Fold } from './fold.js';
import type { Server, Tool } from './server.js';

const FORGET = 'DELETE /servers/{name}/tools/{tool}';

const OneTool = memo(function OneTool({ server, tool }: { server: string; tool: Tool }): ReactNode {
  const { name, definition } = tool;
  const { description, inputSchema } = definition;

  return (
    <Stack gap={6} className="definition">
      <Group gap={6}>
        <Title order={3} mr={4}>
          <Shown mono>{name}</Shown>
        </Title>
        {tool.status !== 'pinned' && <Tag tone="warn">Change waiting</Tag>}
        {!tool.listed && <Tag tone="info">Not listed</Tag>}
        {tool.unenforced.length > 0 && <Tag tone="info">Schema partly enforced</Tag>}
        <AnnotationTags tool={tool} />
        <Group ml="auto" gap="xs">
          {!tool.listed && (
            <Confirm
              needs={FORGET}
              label="Forget"
              title={`Forget ${name}`}
              look="row"
              run={(client) => client.call(FORGET, { name: server, tool: name })}
            >
              Its pin and overrides are deleted. If the server offers it again, it waits as a new
              tool.
            </Confirm>
          )}
          <Action
            needs={ANNOTATE}
            label="Override"
            title={`Override the annotations of ${name}`}
            look="row"
          >
            <AnnotationForm server={server} tool={tool} />
          </Action>
        </Group>
      </Group>
      {!tool.listed && (
        <Text size="sm">
          The server did not list it at the last check: it is gone, or only some sessions get it.
          Agents see it only when the server offers it to them.
        </Text>
      )}
      {typeof description === 'string' && (
        <Text size="sm" c="dimmed" className="definition-text" lineClamp={3}>
          <Shown>{description}</Shown>
        </Text>
      )}
      <Fold label="Schema and details">
        <Facts
          of={{
            'Agents call it': <Shown mono>{tool.combinedName}</Shown>,
            Digest: <Shown mono>{tool.digest}</Shown>,
            Calls: <To href={eventsHref({ tool: `${server}/${name}` })}>In the audit log</To>,
          }}
        />
        {tool.unenforced.map((part) => (
          <Text key={part} size="sm">
            Not enforced: <Shown mono>{part}</Shown>
          </Text>
        ))}
        <Block label={`Input schema of ${name}`} value={inputSchema} />
        <Fold label="Whole definition">
          <Block label={`Definition of ${name}`} value={definition} />
        </Fold>
      </Fold>
    </Stack>
  );
});

export function Tools({ server: { name } }: { server: Server }): ReactNode {
  const tools = usePages('GET /servers/{name}/tools', { name });
  return (
    <Section title="Pinned tools" description="Agents see these definitions, and no others.">
      <LoadedList
        from={tools}
        empty={
          <Empty title="No tools are pinned">
            The server has offered none, or they all wait to be accepted.
          </Empty>
        }
      >
        {(all) => all.map((tool) => <OneTool key={tool.name} server={name} tool={tool} />)}
      </LoadedList>
    </Section>
  );
}
