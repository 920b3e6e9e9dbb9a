import { Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { Answer } from '#libs/api-client';
import { visible } from '#libs/base/text';
import { useAnswer, useChange } from '../../api/queries.js';
import { Dialog } from '../../ui/dialog.js';
import { Form } from '../../ui/form.js';
import { Shown } from '../../ui/text.js';
import { Review } from './review/review.js';

/** The limit that a tool's calls met. */
export type ToolLimit = Readonly<Record<'tool' | 'rule' | 'rate', string>>;
type Draft = Answer<'POST /policy/raise-limit'> & { readonly rate: string };

interface Props {
  readonly limit: ToolLimit;
  readonly onSaved: (rate: string, version: number) => void;
  readonly onClose: () => void;
}

/** For the default of 60/min, this stays below the default for all requests of a caller. */
const SUGGESTED_FACTOR = 5;

function RateForm({ limit, onDraft }: Props & { onDraft: (draft: Draft) => void }): ReactNode {
  const { tool, rule, rate } = limit;
  const suggested = rate.replace(/^\d+/, (count) => String(Number(count) * SUGGESTED_FACTOR));
  const form = useForm({ initialValues: { rate: suggested } });
  const change = useChange(async (client) => {
    const body = { tool, rate: form.getValues().rate.trim() };
    return { ...(await client.call('POST /policy/raise-limit', { body })), rate: body.rate };
  });
  return (
    <Form
      change={change}
      fields={form}
      submit="Review the change"

      onDone={onDraft}
    >
      <Text size="sm">
        Calls of <Shown mono>{tool}</Shown> met <Shown mono>{rule}</Shown>, at <Shown>{rate}</Shown>
        . The new limit is for each caller of this tool. Other tools keep theirs.
      </Text>
      <TextInput label="New limit" required data-autofocus {...form.getInputProps('rate')} />
    </Form>
  );
}

function ReviewDraft({
  limit: { tool },
  first,
  onSaved,
  onClose,
}: Props & { first: Draft }): ReactNode {
  const [isSaved, setIsSaved] = useState(false);
  // Drafted again after a conflict, so that saving does not undo what someone else saved meanwhile.
  const again = useAnswer(
    'POST /policy/raise-limit',
    { body: { tool, rate: first.rate } },
    { enabled: !isSaved },
  );
  const { policy, version, warnings } = again.data ?? first;
  return (
    <Review
      opened
      onClose={onClose}
      title={visible(`Raise the limit for ${tool} to ${first.rate}`)}
      submit="Save"
      source={policy}
      warnings={warnings}
      inForce={first.version}
      base={version}
      save={async (client, headers) => {
        const saved = await client.call('PUT /policy', { body: policy, headers });
        // At once: the screen is read again next, and the same rate would be no raise.
        flushSync(() => setIsSaved(true));
        return saved;
      }}
      onSaved={(saved) => onSaved(first.rate, saved)}
    />
  );
}

export default function RaiseLimitDialogs(props: Props): ReactNode {
  const [draft, setDraft] = useState<Draft>();

  if (draft) return <ReviewDraft {...props} first={draft} />;
  return (
    <Dialog opened title={`Raise the limit for ${props.limit.tool}`} onClose={props.onClose}>
      <RateForm {...props} onDraft={setDraft} />
    </Dialog>
  );
}
