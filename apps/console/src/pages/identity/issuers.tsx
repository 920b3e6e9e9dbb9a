import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAll } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Action, Confirm } from '../../ui/action.js';
import { Block } from '../../ui/block.js';
import { Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Facts, Shown, Tag, Tags } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { IssuerForm } from './issuer-form.js';
import { jwksText, KEY_SOURCES, REPLAY_MODES, type Issuer } from './issuer-values.js';

function Details({ of }: { of: Issuer }): ReactNode {
  const pairs = Object.entries(of.roleMap ?? {}).map(
    ([value, roles]) => `${value} → ${[roles].flat().join(', ')}`,
  );
  return (
    <Stack>
      <Facts
        of={{
          Audience: of.audience,
          Keys: KEY_SOURCES[of.keySource],
          'Discovery URL': of.discoveryUrl,
          Algorithms: <Tags of={of.algorithms} />,
          'Roles claim': !of.apiAccess && of.rolesClaim,
          Roles: !of.apiAccess && (of.roleMap ? <Tags of={pairs} /> : "The claim's own values"),
          Added: <Time at={of.createdAt} />,
        }}
      />
      {of.jwks && <Block label="Key set" value={jwksText(of.jwks)} />}
    </Stack>
  );
}

function Actions({ of }: { of: Issuer }): ReactNode {
  const { member, may } = useVisit();
  const name = `${of.issuer} (${of.audience})`;
  if (!may('PATCH /issuers/{id}') || (of.apiAccess && member?.role !== 'owner'))
    return (
      <Action needs="GET /issuers" look="row" label="Details" title={`Details of ${name}`}>
        <Details of={of} />
      </Action>
    );
  return (
    <>
      <Action needs="PATCH /issuers/{id}" look="row" label="Edit" title={`Edit ${name}`}>
        <IssuerForm of={of} />
      </Action>
      <Confirm
        needs="DELETE /issuers/{id}"
        look="row"
        label="Remove"
        title={`Remove ${name}`}
        run={(client) => client.call('DELETE /issuers/{id}', { id: of.id })}
      >
        Its tokens are refused at once, and the calls that run with them end.
      </Confirm>
    </>
  );
}

export function Issuers(): ReactNode {
  return (
    <Section
      title="Trusted token issuers"
      description="A caller may send a JWT from one of these in place of an API key."
      actions={
        <Action needs="POST /issuers" label="Add an issuer">
          <IssuerForm />
        </Action>
      }
    >
      <Listing
        label="Trusted token issuers"
        from={useAll('GET /issuers', {})}
        keyOf={({ id }) => id}
        columns={{
          Issuer: ({ issuer }) => <Shown mono>{issuer}</Shown>,
          Audience: ({ audience }) => <Shown mono>{audience}</Shown>,
          For: ({ apiAccess }) =>
            apiAccess ? <Tag tone="warn">The API</Tag> : <Tag>Tool calls</Tag>,
          Keys: ({ keySource }) => KEY_SOURCES[keySource],
          Tokens: ({ replay }) => REPLAY_MODES[replay],
        }}
        actions={(issuer) => <Actions of={issuer} />}
        empty={<Empty title="No issuer is trusted">Company login needs no entry here.</Empty>}
      />
    </Section>
  );
}
