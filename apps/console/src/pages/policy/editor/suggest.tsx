import { Text } from '@mantine/core';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { Answer } from '#libs/api-client';
import { useChange } from '../../../api/queries.js';
import { Action } from '../../../ui/action.js';
import { useClose } from '../../../ui/dialog.js';
import { Form } from '../../../ui/form.js';
import { Note } from '../../../ui/text.js';
import { PeriodSelect, startOf, USUAL_PERIOD } from '../period.js';

interface Props {
  /** Whether there is a draft to lose. */
  readonly replaces: boolean;
  readonly onSuggestion: (suggestion: Answer<'POST /policy/suggest'>) => void;
}

function SuggestForm({ replaces, onSuggestion }: Props): ReactNode {
  const close = useClose();
  const [period, setPeriod] = useState(USUAL_PERIOD);
  // An answer that came after the dialog was closed would overwrite what was typed since.
  const request = useRef<AbortController>(null);
  useEffect(() => () => request.current?.abort(), []);
  const change = useChange((client) => {
    const { signal } = (request.current = new AbortController());
    return client.call('POST /policy/suggest', { body: { from: startOf(period) }, signal });
  });
  return (
    <Form
      change={change}
      submit="Load as draft"

      onDone={(suggestion) => {
        onSuggestion(suggestion);
        close?.();
      }}
    >
      <Text size="sm">
        Narrows the allow rules in force to what each role really called. A tool that is needed once
        a quarter is not in last week&apos;s calls, so review it before you save.
      </Text>
      <PeriodSelect label="Calls to learn from" value={period} onChange={setPeriod} />
      {replaces && <Note tone="warn">The suggestion takes the place of your draft.</Note>}
    </Form>
  );
}

export function Suggest(props: Props): ReactNode {
  return (
    <Action needs="POST /policy/suggest" label="Suggest from usage">
      <SuggestForm {...props} />
    </Action>
  );
}
