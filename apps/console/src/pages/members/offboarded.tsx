import type { ReactNode } from 'react';
import { usePages } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Confirm } from '../../ui/action.js';
import { Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Time } from '../../ui/time.js';

const REINSTATE = 'POST /people/reinstate';

function actionsOf({ email }: { email: string }): ReactNode {
  return (
    <Confirm
      needs={REINSTATE}
      look="row"
      label="Reinstate"
      title={`Reinstate ${email}`}
      withReason
      danger={false}
      run={(client, reason) => client.call(REINSTATE, { body: { email, reason } })}
    >
      They can sign in again. Their keys, linked accounts and agents are not restored.
    </Confirm>
  );
}

export function Offboarded(): ReactNode {
  const { may } = useVisit();
  return (
    <Section title="Offboarded" description="Logins and tokens with these addresses are refused.">
      <Listing
        label="Offboarded"
        from={usePages('GET /people/offboarded', {})}
        keyOf={({ email }) => email}
        columns={{
          Address: ({ email }) => email,
          By: ({ byAdmin }) => (byAdmin ? 'An admin' : 'The identity provider'),
          Since: ({ createdAt }) => <Time at={createdAt} />,
        }}
        actions={may(REINSTATE) ? actionsOf : undefined}
        empty={<Empty title="Nobody is offboarded" />}
      />
    </Section>
  );
}
