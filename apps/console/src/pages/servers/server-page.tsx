import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useLocation } from 'wouter';
import { waitingAt } from '#libs/api-client';
import { useAnswer, useChange } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Action, Confirm } from '../../ui/action.js';
import { Page } from '../../ui/page.js';
import { Failure, Loaded } from '../../ui/states.js';
import { count, Note } from '../../ui/text.js';
import { savedWithWarnings, Warnings } from '../../ui/warnings.js';
import { Certificates } from './certificates.js';
import { Changes } from './changes.js';
import { Connection } from './connection.js';
import { Homes } from './homes.js';
import { ServerForm } from './server-form.js';
import type { Server } from './server.js';
import { Stderr } from './stderr.js';
import { Tools } from './tools.js';
import { Views } from './views.js';
import { WantedScopes } from './wanted-scopes.js';

function Actions({ server }: { server: Server }): ReactNode {
  const [, navigate] = useLocation();
  const { name, enabled } = server;
  return (
    <>
      <Action needs="PATCH /servers/{name}" label="Edit" title={`Edit ${name}`}>
        <ServerForm server={server} outcome={savedWithWarnings('server')} />
      </Action>
      {server.package && (
        <Confirm
          needs="POST /servers/{name}/update"
          label="Update package"
          title={`Update the package of ${name}`}
          danger={false}
          run={(client) => client.call('POST /servers/{name}/update', { name })}
        >
          It is downloaded again, in the newest version that the command allows. New and changed
          tools then wait to be accepted.
        </Confirm>
      )}
      <Confirm
        needs="PATCH /servers/{name}"
        label={enabled ? 'Disable' : 'Enable'}
        title={`${enabled ? 'Disable' : 'Enable'} ${name}`}
        danger={enabled}
        run={(client) =>
          client.call('PATCH /servers/{name}', { name, body: { enabled: !enabled } })
        }
      >
        {enabled
          ? 'Its tools are hidden from every agent, and calls to them are refused, until you enable it again.'
          : 'Agents see and call its tools again, as the policy allows.'}
      </Confirm>
      <Confirm
        needs="DELETE /servers/{name}"
        label="Remove"
        title={`Remove ${name}`}
        run={async (client) => {
          await client.call('DELETE /servers/{name}', { name });
          // Leave before the page is read again.
          flushSync(() => navigate('/servers'));
        }}
      >
        Its pinned tools, overrides, credentials, homes and linked accounts are deleted. Its calls
        stay in the audit log.
      </Confirm>
    </>
  );
}

export function ServerPage({ name }: { name: string }): ReactNode {
  const { may } = useVisit();
  const reading = useAnswer('GET /servers/{name}', { name });
  const refresh = useChange((client) => client.call('POST /servers/{name}/refresh', { name }));
  return (
    <Page
      title={name}
      back={{ href: '/servers', label: 'Servers' }}
      actions={
        reading.data &&
        may('POST /servers/{name}/refresh') && (
          <>
            <Button variant="default" loading={refresh.isPending} onClick={() => refresh.mutate()}>
              Refresh
            </Button>
            <Actions server={reading.data} />
          </>
        )
      }
    >
      {refresh.error && <Failure error={refresh.error} />}
      {refresh.data && (
        <Note tone="good">
          The server answered, and has {count(refresh.data.tools.length, 'tool')}.
        </Note>
      )}
      <Loaded from={reading}>
        {(server) => (
          <>
            <WantedScopes server={server} />
            <Warnings title="Warnings" of={(refresh.data ?? server).warnings} />
            {waitingAt(server) + server.keptChanges > 0 && <Changes server={server} />}
            <Connection server={server} />
            {server.tls && <Certificates tls={server.tls} />}
            <Tools server={server} />
            {server.views.length > 0 && <Views server={server} />}
            {server.command && <Homes name={name} />}
            {server.command && <Stderr name={name} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
