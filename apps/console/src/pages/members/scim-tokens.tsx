import { TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import type { Answer, Item } from '#libs/api-client';
import { useChange, usePages } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Action, Confirm } from '../../ui/action.js';
import { CopyBlock, Secret } from '../../ui/block.js';
import { Form } from '../../ui/form.js';
import { Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Time } from '../../ui/time.js';

const [ADD, REVOKE] = ['POST /scim-tokens', 'DELETE /scim-tokens/{id}'] as const;

function AddToken(): ReactNode {
  const form = useForm({ initialValues: { name: '' } });
  const change = useChange((client) =>
    client.call(ADD, { body: { name: form.values.name.trim() || undefined } }),
  );
  const outcome = ({ token, url }: Answer<typeof ADD>): ReactNode => (
    <>
      <Secret label="SCIM token" text={token} />
      <CopyBlock label="SCIM URL" text={url} />
    </>
  );
  return (
    <Form change={change} fields={form} submit="Make token" outcome={outcome}>
      <TextInput
        label="Name"
        description="Optional. Whoever holds the token can put anyone in a group, and offboard anyone but the last owner."
        autoComplete="off"
        data-autofocus
        {...form.getInputProps('name')}
      />
    </Form>
  );
}

function actionsOf({ id, name }: Item<'GET /scim-tokens'>): ReactNode {
  return (
    <Confirm
      needs={REVOKE}
      look="row"
      label="Revoke"
      title={`Revoke ${name ?? id}`}
      run={(client) => client.call(REVOKE, { id })}
    >
      A provider that uses it can no longer offboard anyone. What it provisioned stays.
    </Confirm>
  );
}

export function ScimTokens(): ReactNode {
  const { may } = useVisit();
  return (
    <Section
      title="SCIM tokens"
      description={`They open the SCIM URL, and nothing else.${may(ADD) ? '' : ' Only an owner can make one.'}`}
      actions={
        <Action needs={ADD} look="primary" label="Make a token" title="Make a SCIM token">
          <AddToken />
        </Action>
      }
    >
      <Listing
        label="SCIM tokens"
        from={usePages('GET /scim-tokens', {})}
        keyOf={({ id }) => id}
        columns={{
          Token: ({ id, name }) => name ?? id,
          Made: ({ createdAt }) => <Time at={createdAt} />,
          'Last used': ({ lastUsedAt }) => <Time at={lastUsedAt} />,
        }}
        actions={may(REVOKE) ? actionsOf : undefined}
        empty={<Empty title="There is no SCIM token" />}
      />
    </Section>
  );
}
