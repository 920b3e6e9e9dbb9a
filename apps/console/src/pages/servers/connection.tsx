import { Group, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { targetText } from '#libs/api-client';
import { connectorHref } from '../../ui/address.js';
import { CopyBlock } from '../../ui/block.js';
import { Section } from '../../ui/page.js';
import { Facts, Note, Quiet, Shown, Tag, Tags, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { ServerHealth } from './health.js';
import { AUTH_TYPES, HOME_KINDS, type Server } from './server.js';

const TRANSPORTS = { 'streamable-http': 'Streamable HTTP', 'http+sse': 'HTTP+SSE', stdio: 'stdio' };

const ISOLATION = {
  bubblewrap: <Tag tone="good">Sandboxed</Tag>,
  limits: <Tag tone="warn">Resource limits only</Tag>,
  unavailable: <Tag tone="bad">No sandbox, so it cannot start</Tag>,
};

const mono = (text?: string): ReactNode => text && <Shown mono>{text}</Shown>;
const tags = (names?: readonly string[]): ReactNode => names && <Tags of={names} />;
const allowed = (yes: boolean): string => (yes ? 'Allowed' : 'Not allowed');

function Reach({ server }: { server: Server }): ReactNode {
  const { auth, sandbox, isolation, health, lastError } = server;
  return (
    <Section title="Connection">
      {health === 'failing' && lastError && <Note tone="bad">{lastError}</Note>}
      <Facts
        of={{
          Health: (
            <Group gap="xs">
              <ServerHealth server={server} />
              {server.checkedAt && (
                <Quiet>
                  checked <Time at={server.checkedAt} />
                </Quiet>
              )}
            </Group>
          ),
          'Last error': lastError && (
            <>
              <Time at={server.lastErrorAt} />
              {health !== 'failing' && <Shown>{`: ${lastError}`}</Shown>}
            </>
          ),
          [server.command ? 'Command' : 'URL']: mono(targetText(server)),
          Connector: server.connector && (
            <To href={connectorHref(server.connector)}>{server.connector}</To>
          ),
          Package: mono(server.package && `${server.package.name} ${server.package.version}`),
          Protocol: `${TRANSPORTS[server.transport]}, ${server.protocolVersions.join(' and ')}`,
          Headers: tags(server.headerNames),
          OAuth: auth && AUTH_TYPES[auth.type],
          Issuer: mono(auth?.issuer),
          'Token endpoint': mono(auth?.tokenEndpoint),
          'Client ID': mono(auth?.clientId),
          Scopes: tags(auth?.scopes),
          Resource: mono(auth?.resource),
          Audience: mono(auth?.audience),
          'Redirect URI': mono(auth?.redirectUri),
          Variables: tags(server.envNames),
          Isolation: isolation && ISOLATION[isolation],
          'May read': tags(sandbox?.read),
          'May write': tags(sandbox?.write),
          Home: sandbox?.home && HOME_KINDS[sandbox.home],
          'May reach': tags(sandbox?.hosts),
          Network: sandbox && !sandbox.hosts?.length ? allowed(sandbox.network) : undefined,
          Added: <Time at={server.createdAt} />,
        }}
      />
    </Section>
  );
}

export function Connection({ server }: { server: Server }): ReactNode {
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <Reach server={server} />
      <Section title="For agents">
        <CopyBlock label="Proxy URL of this server alone" text={server.proxyUrl} />
        {server.auth?.linkUrl && (
          <CopyBlock label="Where people link their accounts" text={server.auth.linkUrl} />
        )}
        <Facts
          of={{
            Timeout: server.timeout,
            'Invalid arguments':
              server.validation === 'warn' ? 'Recorded, and passed on' : 'Refused',
            'Changed text':
              server.onTextChange === 'keep'
                ? 'The accepted text is kept'
                : 'Refused until accepted',
            Sampling: allowed(server.sampling),
            Roots: allowed(server.roots),
          }}
        />
      </Section>
    </SimpleGrid>
  );
}
