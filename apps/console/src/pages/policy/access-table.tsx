import { Group, Table, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Item } from '#libs/api-client';
import { visible } from '#libs/base/text';
import { explainHref } from '../../ui/address.js';
import { entryOf } from '../../ui/records.js';
import { Shown, Tag, type Tone } from '../../ui/text.js';

type Row = Item<'POST /policy/access'>;
type Verdict = Row['access'][string]['verdict'];

const VERDICTS: Readonly<Record<Verdict, { word: string; tone: Tone; means: string }>> = {
  allowed: { word: 'Allowed', tone: 'good', means: 'inspection and limits still apply' },
  conditional: { word: 'Depends', tone: 'info', means: 'on arguments, caller, time or past calls' },
  approval: { word: 'Needs approval', tone: 'warn', means: 'a person decides' },
  denied: { word: 'Refused', tone: 'plain', means: 'no call runs' },
};

const BLOCKS = {
  server_disabled: 'Its server is disabled',
  tool_changed: 'Its definition waits for an admin',
};

function Cell({ row, role, ofDraft }: { row: Row; role: string; ofDraft: boolean }): ReactNode {
  const access = entryOf(row.access, role);
  if (!access) return null;
  const { word, tone } = VERDICTS[access.verdict];
  const href = explainHref({ tool: row.tool, roles: role, policy: ofDraft ? 'draft' : undefined });
  return (
    <Link
      href={href}
      aria-label={visible(`${word}: ${role} calling ${row.tool}`)}
      title={visible(access.rules.join(', ')) || undefined}
    >
      <Tag tone={tone}>{word}</Tag>
    </Link>
  );
}

export function AccessTable({
  roles,
  rows,
  ofDraft,
  busy,
}: {
  roles: readonly string[];
  rows: readonly Row[];
  ofDraft: boolean;
  busy: boolean;
}): ReactNode {
  return (
    <div className="policy-access" aria-busy={busy}>
      <Table aria-label="Tools by roles" verticalSpacing={7} borderColor="var(--line)">
        <Table.Thead>
          <Table.Tr>
            <Table.Th scope="col">Tool</Table.Th>
            {roles.map((role) => (
              <Table.Th key={role} scope="col">
                <Shown>{role}</Shown>
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={row.tool}>
              <Table.Th scope="row" fw={400}>
                <Shown mono>{row.tool}</Shown>
                {row.blocked && (
                  <Text size="xs" c="var(--warn)">
                    {BLOCKS[row.blocked]}
                  </Text>
                )}
              </Table.Th>
              {roles.map((role) => (
                <Table.Td key={role}>
                  <Cell row={row} role={role} ofDraft={ofDraft} />
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

export function Legend(): ReactNode {
  return (
    <Group gap="xs" style={{ columnGap: '1.25rem' }}>
      {Object.values(VERDICTS).map(({ word, tone, means }) => (
        <Text key={word} size="xs" c="dimmed">
          <Tag tone={tone}>{word}</Tag> {means}
        </Text>
      ))}
    </Group>
  );
}
