import { Box, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { callHref, connectorHref, serverHref } from '../../ui/address.js';
import { Section } from '../../ui/page.js';
import { Empty } from '../../ui/states.js';
import { Quiet, Shown, Tag, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import type { Overview } from './model.js';

type Alert = Overview['alerts'][number];

const KINDS = {
  'threat.alert': { tone: 'bad', label: 'Threat', link: 'See the call' },
  'tool.changed': { tone: 'warn', label: 'Tool changed', link: 'See the server' },
  'server.certificate_expiring': { tone: 'warn', label: 'Certificate', link: 'See the server' },
  'connector.disconnected': { tone: 'warn', label: 'Connector gone', link: 'See the connector' },
  'siem.failing': { tone: 'warn', label: 'SIEM', link: 'See the destination' },
  'audit.broken': { tone: 'bad', label: 'Chain broken', link: 'See the verification' },
} as const;

function hrefOf({
  type,
  callId = '',
  server = '',
  connector = '',
  destinationId = '',
}: Alert): string {
  if (type === 'threat.alert') return callHref(callId);
  if (type === 'tool.changed' || type === 'server.certificate_expiring') return serverHref(server);
  if (type === 'connector.disconnected') return connectorHref(connector);
  if (type === 'siem.failing') return `/audit/siem/${destinationId}`;
  return '/audit/verifications';
}

export function Alerts({ alerts }: { alerts: readonly Alert[] }): ReactNode {
  return (
    <Section title="Alerts">
      {alerts.length === 0 && (
        <Empty title="No alerts">Threats, changed tools and a broken chain would show here.</Empty>
      )}
      {alerts.map((alert) => (
        <Box key={alert.seq}>
          <Group justify="space-between" mb={4}>
            <Tag tone={KINDS[alert.type].tone}>{KINDS[alert.type].label}</Tag>
            <Quiet>
              <Time at={alert.time} />
            </Quiet>
          </Group>
          <Shown>{alert.summary}</Shown> <To href={hrefOf(alert)}>{KINDS[alert.type].link}</To>
        </Box>
      ))}
    </Section>
  );
}
