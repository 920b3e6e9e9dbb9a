import type { ReactNode } from 'react';
import { Confirm } from './action.js';

/** Suspends an agent or a person, or resumes one who is suspended. */
export function Suspension({
  of: { id, name, suspended },
  look,
}: {
  of: { id: string; name: string; suspended: boolean };
  look?: 'row';
}): ReactNode {
  const route = suspended ? 'POST /callers/{id}/resume' : 'POST /callers/{id}/suspend';
  const verb = suspended ? 'Resume' : 'Suspend';
  return (
    <Confirm
      needs={route}
      look={look}
      label={verb}
      title={`${verb} ${name}`}
      withReason
      danger={!suspended}
      run={(client, reason) => client.call(route, { id, body: { reason } })}
    >
      {suspended
        ? "The policy decides this caller's calls again."
        : 'Running calls end, and new ones are refused until you resume this caller. No key is revoked.'}
    </Confirm>
  );
}
