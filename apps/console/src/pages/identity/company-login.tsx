import { Anchor, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useVisit } from '../../api/visit.js';
import { Action, Confirm } from '../../ui/action.js';
import { CopyBlock } from '../../ui/block.js';
import { Section } from '../../ui/page.js';
import { Rows } from '../../ui/rows.js';
import { Empty, Loaded } from '../../ui/states.js';
import { Facts, Note, Quiet, Shown, Tags } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { ROLES } from '../members/roles.js';
import { ProviderForm } from './provider-form.js';
import { useProvider, type Provider } from './provider.js';

function pairsOf(map: Readonly<Record<string, string>>): ReactNode {
  const pairs = Object.entries(map).map(([name, value]) => `${name} = ${value}`);
  return pairs.length > 0 && <Tags of={pairs} />;
}

function Connected({ to }: { to: Provider }): ReactNode {
  const { via } = useVisit();
  return (
    <>
      <Facts
        of={{
          Issuer: <Shown mono>{to.issuer}</Shown>,
          'Client ID': <Shown mono>{to.clientId}</Shown>,
          'Client secret': to.hasSecret ? 'Stored' : 'None: a public client',
          Scopes: <Tags of={to.scopes} />,
          'Groups claim': <Shown mono>{to.groupsClaim}</Shown>,
          'Required claims': pairsOf(to.requiredClaims),
          Parameters: pairsOf(to.parameters),
          "Everyone's roles": <Tags of={to.defaultRoles} />,
          Rechecked: `Every ${to.recheckEvery}`,
          Addresses: to.trustEmail && 'Taken as verified if the provider does not say',
          DPoP: to.requireDpop && 'Required',
          Changed: <Time at={to.updatedAt} />,
        }}
      />
      <Rows
        label="What each group gives"
        rows={Object.entries(to.groups)}
        keyOf={([name]) => name}
        columns={{
          Group: ([name]) => name,
          'Member role': ([, { memberRole }]) =>
            memberRole ? ROLES[memberRole].label : <Quiet>None</Quiet>,
          'Caller roles': ([, { roles = [] }]) => <Tags of={roles} />,
          'Approver groups': ([, { approverGroups = [] }]) => <Tags of={approverGroups} />,
        }}
        empty={
          <Note>
            No group is mapped, so only members who were added by hand can use the console.
          </Note>
        }
      />
      <CopyBlock label="Redirect URI" text={to.redirectUri} />
      <Text size="sm">
        <Anchor href={to.loginUrl} target="_blank" fw={500}>
          Try company login
        </Anchor>{' '}
        in a new tab.{' '}
        {via === 'key' && (
          <Quiet>It replaces your sign-in by key. To keep that, use a private window.</Quiet>
        )}
      </Text>
    </>
  );
}

export function CompanyLogin(): ReactNode {
  const { may, via } = useVisit();
  const reading = useProvider();
  const provider = reading.data;
  const actions = provider !== undefined && (
    <>
      <Action
        needs="PUT /login-provider"
        look={provider ? 'plain' : 'primary'}
        label={provider ? 'Edit' : 'Connect a provider'}
        title="Company login"
      >
        <ProviderForm of={provider} />
      </Action>
      {provider && (
        <Confirm
          needs="DELETE /login-provider"
          label="Disconnect"
          title="Disconnect company login"
          run={(client) => client.call('DELETE /login-provider')}
        >
          Every login ends, with its MCP clients' tokens, and managed members are removed. Keys keep
          working. {via === 'login' && <b>You will need your key to get back in.</b>}
        </Confirm>
      )}
    </>
  );
  return (
    <Section
      title="Company login"
      description={`People sign in to this console and to MCP clients with your OIDC provider.${may('PUT /login-provider') ? '' : ' Only an owner can change it.'}`}
      actions={actions}
    >
      <Loaded from={reading}>
        {(to) =>
          to ? (
            <Connected to={to} />
          ) : (
            <Empty title="No provider is connected">
              Until one is, members sign in with their keys.
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}
