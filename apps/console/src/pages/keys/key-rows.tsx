import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { useVisit } from '../../api/visit.js';
import { Confirm } from '../../ui/action.js';
import { agentHref } from '../../ui/address.js';
import { RowButton } from '../../ui/dialog.js';
import { Rows } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Quiet, Shown, Tag, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import type { Holder } from './holders.js';

export type Key = Item<'GET /api-keys'> & { readonly holder?: Holder };

const SOON_MS = 7 * 86_400_000;

const msLeft = ({ expiresAt }: Key): number =>
  expiresAt ? Date.parse(expiresAt) - Date.now() : Infinity;

export const works = (key: Key): boolean => !key.revokedAt && msLeft(key) > 0;

/** An id starts with its time, so the end tells keys apart. */
const shortId = ({ keyId }: Key): string => keyId.slice(-8);

export const nameOf = (key: Key): string =>
  `key ${shortId(key)}${key.holder ? ` of ${key.holder.name}` : ''}`;

function stateOf(key: Key): ReactNode {
  if (key.revokedAt) return <Tag>Revoked</Tag>;
  if (!works(key)) return <Tag>Expired</Tag>;
  return msLeft(key) < SOON_MS ? <Tag tone="warn">Ends soon</Tag> : <Tag tone="good">Active</Tag>;
}

function holderOf({ holder }: Key): ReactNode {
  if (!holder) return <Quiet>Removed</Quiet>;
  const name = <Shown>{holder.name}</Shown>;
  return (
    <>
      {holder.kind === 'Agent' ? <To href={agentHref(holder.id)}>{name}</To> : name}{' '}
      <Quiet>({holder.kind.toLowerCase()})</Quiet>
    </>
  );
}

export function KeyRows({
  keys,
  withHolder,
  onRotate,
}: {
  keys: readonly Key[];
  withHolder: boolean;
  onRotate: (key: Key) => void;
}): ReactNode {
  const { may, keyId: ownKeyId } = useVisit();
  const actions = (key: Key): ReactNode =>
    works(key) &&
    key.holder?.mayChange && (
      <>
        <RowButton label="Rotate" title={`Rotate ${nameOf(key)}`} onClick={() => onRotate(key)} />
        <Confirm
          needs="DELETE /api-keys/{keyId}"
          look="row"
          label="Revoke"
          title={`Revoke ${nameOf(key)}`}
          run={(client) => client.call('DELETE /api-keys/{keyId}', { keyId: key.keyId })}
        >
          It stops working at once, and so do the calls and sign-ins that use it.{' '}
          {key.keyId === ownKeyId && (
            <b>You signed in with this key, so you will need another to get back in.</b>
          )}
        </Confirm>
      </>
    );
  return (
    <Rows
      label="API keys"
      rows={keys}
      keyOf={({ keyId }) => keyId}
      columns={{
        ...(withHolder && { Holder: holderOf }),
        Key: (key) => <span className="mono">{shortId(key)}</span>,
        State: (key) => (
          <Group gap={4}>
            {stateOf(key)}
            {key.keyId === ownKeyId && <Tag tone="info">This sign-in</Tag>}
          </Group>
        ),
        Issued: ({ createdAt }) => <Time at={createdAt} />,
        'Last used': ({ lastUsedAt }) => <Time at={lastUsedAt} />,
        Ends: ({ revokedAt, expiresAt }) => <Time at={revokedAt ?? expiresAt} />,
      }}
      actions={may('POST /api-keys/{keyId}/rotate') ? actions : undefined}
      empty={<Empty title="No working key">A key is shown once, when it is issued.</Empty>}
    />
  );
}
