import type { ReactNode } from 'react';
import { useAll } from '../../api/queries.js';
import { Block } from '../../ui/block.js';
import { Section } from '../../ui/page.js';
import { LoadedList } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';

export function Stderr({ name }: { name: string }): ReactNode {
  const lines = useAll('GET /servers/{name}/stderr', { name }, { poll: 10_000 });
  return (
    <Section title="Error output" description="The last 500 lines of its stderr, without secrets.">
      <LoadedList from={lines} empty={<Empty title="It has written nothing" />}>
        {(all) => (
          <Block
            label="Error output"
            value={all.map(({ time, text }) => `${time}  ${text}`).join('\n')}
          />
        )}
      </LoadedList>
    </Section>
  );
}
