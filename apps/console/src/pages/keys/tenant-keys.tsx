import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAll } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Action } from '../../ui/action.js';
import { Section } from '../../ui/page.js';
import { Listing, Rows } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Quiet, Shown, Tag } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { RotateTenantKey, ScheduleTenantKey, type TenantKey } from './tenant-key-forms.js';

const PURPOSES: Readonly<Record<TenantKey['purpose'], string>> = {
  audit: "Authenticates the audit chain's records",
  checkpoint: 'Signs the checkpoints that auditors verify',
  token: "Signs MCP clients' access tokens",
  data: 'Encrypts stored credentials and logins',
};

const idOf = ({ keyId }: TenantKey): ReactNode => <Shown mono>{keyId.slice(-8)}</Shown>;

function actionsOf(key: TenantKey): ReactNode {
  const name = `the ${key.purpose} key`;
  return (
    <>
      <Action
        needs="POST /keys/{purpose}/rotate"
        look="row"
        label="Rotate"
        title={`Rotate ${name}`}
      >
        <RotateTenantKey active={key} />
      </Action>
      <Action
        needs="PUT /keys/{purpose}/schedule"
        look="row"
        label="Schedule"
        title={`Schedule ${name}`}
      >
        <ScheduleTenantKey active={key} />
      </Action>
    </>
  );
}

export function TenantKeys(): ReactNode {
  const { may } = useVisit();
  const { data, error, refetch } = useAll('GET /keys', {}, { poll: 30_000 });
  const active = data
    ?.filter(({ state }) => state === 'active')
    .sort((one, other) => one.purpose.localeCompare(other.purpose));
  const earlier = data?.filter(({ state }) => state !== 'active') ?? [];
  return (
    <>
      <Section title="Active keys" description="Gatehouse makes and keeps these. Nobody sees them.">
        <Listing
          label="Active keys"
          from={{ data: active, error, refetch }}
          keyOf={({ purpose }) => purpose}
          columns={{
            Purpose: ({ purpose }) => (
              <>
                <Text inherit fw={500} tt="capitalize">
                  {purpose}
                </Text>
                <Quiet>{PURPOSES[purpose]}</Quiet>
              </>
            ),
            Key: idOf,
            Made: ({ createdAt }) => <Time at={createdAt} />,
            'Next rotation': ({ rotatesAt, rotateEvery }) =>
              rotatesAt ? (
                <>
                  <Time at={rotatesAt} /> <Quiet>(every {rotateEvery})</Quiet>
                </>
              ) : (
                <Quiet>No schedule</Quiet>
              ),
          }}
          actions={may('POST /keys/{purpose}/rotate') ? actionsOf : undefined}
          empty={<Empty title="No active key" />}
        />
      </Section>
      {data && (
        <Section title="Earlier keys">
          <Rows
            label="Earlier keys"
            rows={earlier}
            keyOf={({ keyId }) => keyId}
            columns={{
              Purpose: ({ purpose }) => (
                <Text inherit tt="capitalize">
                  {purpose}
                </Text>
              ),
              Key: idOf,
              State: ({ state }) =>
                state === 'retiring' ? <Tag tone="warn">Retiring</Tag> : <Tag>Retired</Tag>,
              Made: ({ createdAt }) => <Time at={createdAt} />,
              Retirement: ({ retiredAt, retiresAt }) => <Time at={retiredAt ?? retiresAt} />,
            }}
            empty={<Empty title="No key has been rotated yet" />}
          />
        </Section>
      )}
    </>
  );
}
