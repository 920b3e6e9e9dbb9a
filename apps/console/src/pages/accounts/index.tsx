import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { usePages } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Confirm } from '../../ui/action.js';
import { agentHref, serverHref } from '../../ui/address.js';
import { Page, Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Quiet, Shown, Tag, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { LinkAddresses } from './link-addresses.js';

type Account = Item<'GET /accounts'>;

function callerOf({ caller: { id, kind, name } }: Account): ReactNode {
  const shown = <Shown>{name}</Shown>;
  return (
    <>
      {kind === 'agent' ? <To href={agentHref(id)}>{shown}</To> : shown} <Quiet>({kind})</Quiet>
    </>
  );
}

function actionsOf({ id, server, caller }: Account): ReactNode {
  return (
    <Confirm
      needs="DELETE /accounts/{id}"
      look="row"
      label="Unlink"
      title={`Unlink ${caller.name} from ${server}`}
      run={(client) => client.call('DELETE /accounts/{id}', { id })}
    >
      Their calls to this server are refused until an account is linked again. Gatehouse also asks
      the server's provider to revoke the tokens.
    </Confirm>
  );
}

export default function Accounts(): ReactNode {
  const { may } = useVisit();
  return (
    <Page
      title="Linked accounts"
      description="A server with personal accounts is called as the person who linked theirs."
    >
      <Section>
        <Listing
          label="Linked accounts"
          from={usePages('GET /accounts', {})}
          keyOf={({ id }) => id}
          columns={{
            Server: ({ server }) => <To href={serverHref(server)}>{server}</To>,
            'Used by': callerOf,
            'Linked by': ({ linkedBy }) => linkedBy.email ?? linkedBy.name,
            State: ({ status }) =>
              status === 'linked' ? (
                <Tag tone="good">Linked</Tag>
              ) : (
                <Tag tone="warn">Expired: link again</Tag>
              ),
            Added: ({ createdAt }) => <Time at={createdAt} />,
          }}
          actions={may('DELETE /accounts/{id}') ? actionsOf : undefined}
          empty={
            <Empty title="No account is linked">
              A caller without one is refused, and is given the address at which to link it.
            </Empty>
          }
        />
      </Section>
      <LinkAddresses />
    </Page>
  );
}
