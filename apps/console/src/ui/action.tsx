import { Button, Text, Textarea } from '@mantine/core';
import { useDisclosure, useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import type { Client, Route } from '#libs/api-client';
import { visible } from '#libs/base/text';
import { useChange } from '../api/queries.js';
import { useVisit } from '../api/visit.js';
import { Dialog, useClose } from './dialog.js';
import { Form } from './form.js';

interface Trigger {
  /** Hidden from a role that may not use it. */
  readonly needs: Route;
  readonly label: string;
  /** The dialog's title, which names the thing. It tells the buttons of a table's rows apart too. */
  readonly title?: string;
  readonly look?: 'primary' | 'plain' | 'row';
}

/**
 * A button that opens a dialog. The content starts afresh each time, and stays what it was opened as:
 * a later reading must not turn Suspend into Resume, or add to what is accepted.
 */
export function Action({
  needs,
  label,
  title = label,
  look = 'plain',
  children,
}: Trigger & { children: ReactNode }): ReactNode {
  const [opened, { open, close }] = useDisclosure();
  const [asked, setAsked] = useState({ title, children });
  if (!useVisit().may(needs)) return null;
  return (
    <>
      <Button
        variant={look === 'primary' ? 'filled' : 'default'}
        size={look === 'row' ? 'compact-sm' : 'sm'}
        fw={look === 'row' ? 500 : undefined}
        aria-label={look === 'row' ? visible(title) : undefined}
        onClick={() => {
          setAsked({ title, children });
          open();
        }}
      >
        {label}
      </Button>
      <Dialog opened={opened} onClose={close} title={asked.title}>
        {asked.children}
      </Dialog>
    </>
  );
}

interface Question {
  readonly run: (client: Client, reason?: string) => Promise<unknown>;
  /** Asks for a reason, for the audit log. */
  readonly withReason?: boolean;
  readonly onDone?: () => void;
  /** False where nothing is lost or stopped. */
  readonly danger?: boolean;
  /** What will happen. */
  readonly children: ReactNode;
}

function ConfirmForm(props: Question & { submit: string }): ReactNode {
  const { run, withReason, onDone, danger = true, children, submit } = props;
  const [reason, setReason] = useInputState('');
  const change = useChange((client) => run(client, reason.trim() || undefined));
  const close = useClose();
  const done = (): void => {
    close?.();
    onDone?.();
  };
  return (
    <Form danger={danger} change={change} submit={submit} onDone={done}>
      <Text size="sm">{children}</Text>
      {withReason && (
        <Textarea
          label="Reason"
          description="Optional. It goes into the audit log."
          maxLength={2000}
          data-autofocus
          value={reason}
          onChange={setReason}
        />
      )}
    </Form>
  );
}

/** An action that asks first. */
export function Confirm({ needs, label, title, look, ...question }: Trigger & Question): ReactNode {
  return (
    <Action needs={needs} label={label} title={title} look={look}>
      <ConfirmForm {...question} submit={label} />
    </Action>
  );
}
