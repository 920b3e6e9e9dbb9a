import { NativeSelect } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { visible } from '#libs/base/text';
import { useChange } from '../../api/queries.js';
import { Secret } from '../../ui/block.js';
import { Form } from '../../ui/form.js';
import { lifetimeOf, LIFETIMES } from './durations.js';
import type { Holder } from './holders.js';

function choicesOf(holders: readonly Holder[]): ReactNode {
  return [...new Set(holders.map(({ kind }) => kind))].map((kind) => (
    <optgroup key={kind} label={`${kind}s`}>
      {holders
        .filter((holder) => holder.kind === kind)
        .map(({ id, name }) => (
          <option key={id} value={id}>
            {visible(name)}
          </option>
        ))}
    </optgroup>
  ));
}

export function IssueKey({ holders }: { holders: readonly Holder[] }): ReactNode {
  const [id, setId] = useInputState(holders.length === 1 ? (holders[0]?.id ?? '') : '');
  const [lifetime, setLifetime] = useInputState('90d');
  const isAgent = holders.find((holder) => holder.id === id)?.kind === 'Agent';
  const change = useChange((client) =>
    client.call('POST /api-keys', {
      body: { ...(isAgent ? { agentId: id } : { memberId: id }), expiresIn: lifetimeOf(lifetime) },
    }),
  );

  return (
    <Form
      change={change}
      submit="Issue"
      outcome={({ apiKey }) => <Secret label="New key" text={apiKey} />}
    >
      <NativeSelect
        label="Holder"
        description="An agent's key calls tools. A member's key opens this console and the API."
        required
        data-autofocus
        value={id}
        onChange={setId}
      >
        {holders.length > 1 && <option value="">Choose…</option>}
        {choicesOf(holders)}
      </NativeSelect>
      <NativeSelect label="Expires" data={LIFETIMES} value={lifetime} onChange={setLifetime} />
    </Form>
  );
}
