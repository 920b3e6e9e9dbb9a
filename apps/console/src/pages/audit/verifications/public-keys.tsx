import type { ReactNode } from 'react';
import { useAll } from '../../../api/queries.js';
import { CopyBlock } from '../../../ui/block.js';
import { Section } from '../../../ui/page.js';
import { Rows } from '../../../ui/rows.js';
import { Empty, Loaded } from '../../../ui/states.js';
import { Hint, Shown, To } from '../../../ui/text.js';

export function PublicKeys(): ReactNode {
  const reading = useAll('GET /audit/public-keys', {});
  return (
    <Section
      title="Verify offline"
      description={
        <>
          An auditor checks an <To href="/audit/reports">evidence pack</To> without access to
          Gatehouse. Give them the first fingerprint early, and by another way than the packs.
        </>
      }
    >
      <Loaded from={reading}>
        {(keys) => (
          <>
            <Rows
              rows={keys}
              label="Signing keys"
              keyOf={({ keyId }) => keyId}
              columns={{
                Key: (key) => `${keys.indexOf(key) + 1}${key === keys.at(-1) ? ', current' : ''}`,
                Fingerprint: ({ fingerprint }) => <Shown mono>{fingerprint}</Shown>,
              }}
              empty={<Empty title="No signing key yet">The first checkpoint makes one.</Empty>}
            />
            {keys[0] && (
              <CopyBlock
                label="The command"
                text={`gatehouse verify pack.zip --key ${keys[0].fingerprint}`}
              />
            )}
            {keys.length > 1 && (
              <Hint>
                Each key signs the next, so the first fingerprint covers them all. After a leak,
                hand out the current one instead.
              </Hint>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}
