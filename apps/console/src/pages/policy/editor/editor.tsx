import { Button } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { plainLines } from '#libs/base/text';
import { useVisit } from '../../../api/visit.js';
import { Confirm } from '../../../ui/action.js';
import { takeFocus } from '../../../ui/dialog.js';
import { Section } from '../../../ui/page.js';
import { Failure } from '../../../ui/states.js';
import { count, Note, To } from '../../../ui/text.js';
import { Warnings } from '../../../ui/warnings.js';
import { SavedBy } from '../author.js';
import { useDraft, type Policy } from '../draft.js';
import { Review } from '../review/review.js';
import { CheckedCode } from './checked-code.js';
import { Code } from './code.js';
import { OpenFile } from './open-file.js';
import { Suggest } from './suggest.js';

function Overtaken({ base, version }: { base: number; version: number }): ReactNode {
  return (
    <Note tone="warn">
      Your draft started from version {base}. Meanwhile, version {version} was{' '}
      <SavedBy version={version} />.{' '}
      <To href={`/policy/history/${version}`}>See what it changed</To>
    </Note>
  );
}

/** What became of the draft. It takes the focus, since the button that had it is gone or disabled. */
function Ending({ children }: { children: string }): ReactNode {
  return (
    <div tabIndex={-1} ref={takeFocus}>
      <Note tone="good">{children}</Note>
    </div>
  );
}

function Drafting({ inForce }: { inForce: Policy }): ReactNode {
  const { draft, text, write, discard } = useDraft(inForce);
  const { version } = inForce;
  const [reviewing, review] = useDisclosure();
  const [notice, setNotice] = useState<ReactNode>();
  const [ending, setEnding] = useState<string>();
  const load = (loaded: string, base?: number, news?: ReactNode): void => {
    write(plainLines(loaded), base);
    setNotice(news);
    setEnding(undefined);
  };
  const edit = (typed: string): void => {
    write(typed);
    setEnding(undefined);
  };
  const end = (how: string): void => {
    review.close();
    discard();
    setNotice(undefined);
    setEnding(how);
  };
  return (
    <Section
      title={draft ? 'Your draft' : `Version ${version}`}
      description={
        draft ? (
          `Not saved. Version ${version} is in force.`
        ) : (
          <>
            In force, <SavedBy version={version} />. Type to start a draft.
          </>
        )
      }
      actions={
        <>
          <OpenFile
            replaces={Boolean(draft)}
            onText={(loaded) => load(loaded, version)}
            onError={(error) => setNotice(<Failure error={error} />)}
          />
          <Suggest
            replaces={Boolean(draft)}
            onSuggestion={({ policy, version: base, calls, warnings }) => {
              const title = `Suggested from ${count(calls, 'call')}.`;
              const news = <Warnings title={title} of={warnings} />;
              load(policy, base, warnings.length > 0 ? news : <Note>{title}</Note>);
            }}
          />
          {draft && (
            <Confirm
              needs="PUT /policy"
              label="Discard draft"
              run={() => Promise.resolve()}
              onDone={() => end('The draft is discarded.')}
            >
              Your changes are lost, and the editor shows version {version} again.
            </Confirm>
          )}
          <Button disabled={!draft} onClick={review.open}>
            Review changes
          </Button>
        </>
      }
    >
      {ending && <Ending>{ending}</Ending>}
      {notice}
      {draft && draft.base < version && <Overtaken base={draft.base} version={version} />}
      <CheckedCode text={text} onChange={edit} />
      <Review
        opened={reviewing}
        onClose={review.close}
        title="Review changes"
        submit="Save"
        source={text}
        inForce={version}
        base={draft?.base}
        save={(client, headers) => client.call('PUT /policy', { body: text, headers })}
        onSaved={(saved) => end(`Saved as version ${saved}.`)}
      />
    </Section>
  );
}

export default function Editor({ inForce }: { inForce: Policy }): ReactNode {
  if (useVisit().may('PUT /policy')) return <Drafting inForce={inForce} />;
  return (
    <Section
      title={`Version ${inForce.version}`}
      description={
        <>
          In force, <SavedBy version={inForce.version} />. Your role may read it, but not change it.
        </>
      }
    >
      <Code label="Policy text" value={plainLines(inForce.source)} />
    </Section>
  );
}
