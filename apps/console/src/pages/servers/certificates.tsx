import type { ReactNode } from 'react';
import { Section } from '../../ui/page.js';
import { Rows } from '../../ui/rows.js';
import { Shown } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import type { Server } from './server.js';

export function Certificates({ tls }: { tls: NonNullable<Server['tls']> }): ReactNode {
  const all = [
    ...tls.ca.map((one) => ({ ...one, use: 'Trusted CA' })),
    ...tls.cert.map((one, index) => ({ ...one, use: index === 0 ? 'Client' : "Client's chain" })),
  ];
  return (
    <Section title="Certificates">
      <Rows
        rows={all}
        empty={null}
        label="Certificates"
        keyOf={({ use, fingerprint }) => use + fingerprint}
        columns={{
          Use: ({ use }) => use,
          Subject: ({ subject }) => <Shown>{subject}</Shown>,
          Issuer: ({ issuer }) => <Shown>{issuer}</Shown>,
          Expires: ({ expiresAt }) => <Time at={expiresAt} exact />,
          'SHA-256': ({ fingerprint }) => <Shown mono>{fingerprint}</Shown>,
        }}
      />
    </Section>
  );
}
