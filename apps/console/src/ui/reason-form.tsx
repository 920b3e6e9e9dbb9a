import { Text, Textarea } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import type { Client } from '#libs/api-client';
import { useChange } from '../api/queries.js';
import { Form } from './form.js';

interface Props {
  readonly run: (client: Client, reason?: string) => Promise<unknown>;
  readonly submit: string;
  readonly danger?: boolean;
  readonly onDone: () => void;
  readonly onCancel: () => void;
  /** What will happen. */
  readonly children: ReactNode;
}

/** An action with a reason for the audit log. */
export function ReasonForm({ run, children, ...rest }: Props): ReactNode {
  const [reason, setReason] = useInputState('');
  const change = useChange((client) => run(client, reason.trim() || undefined));
  return (
    <Form change={change} {...rest}>
      <Text size="sm">{children}</Text>
      <Textarea
        label="Reason"
        description="Optional. It goes into the audit log."
        maxLength={2000}
        data-autofocus
        value={reason}
        onChange={setReason}
      />
    </Form>
  );
}
