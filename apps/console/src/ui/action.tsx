import { Button, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import type { Client, Route } from '#libs/api-client';
import { visible } from '#libs/base/text';
import { useChange } from '../api/queries.js';
import { useVisit } from '../api/visit.js';
import { Form } from './form.js';
import { SecretModal } from './secret-modal.js';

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
}: Trigger & { children: (close: () => void) => ReactNode }): ReactNode {
  const [opened, { open, close }] = useDisclosure();
  const [asked, setAsked] = useState({ title, children });
  const { may, ended } = useVisit();
  if (!may(needs)) return null;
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
      <SecretModal
        opened={opened}
        onClose={close}
        closeOnClickOutside={false}
        // Escape reaches every open dialog, also one beneath the one that asks for a sign-in.
        closeOnEscape={!ended}
        title={<b>{visible(asked.title)}</b>}
      >
        {asked.children(close)}
      </SecretModal>
    </>
  );
}

interface Question {
  readonly run: (client: Client) => Promise<unknown>;
  readonly onDone?: () => void;
  /** False where nothing is lost or stopped. */
  readonly danger?: boolean;
  /** What will happen. */
  readonly children: ReactNode;
}

function ConfirmForm(props: Question & { submit: string; close: () => void }): ReactNode {
  const { run, onDone, danger = true, children, submit, close } = props;
  const change = useChange(run);
  const done = (): void => {
    close();
    onDone?.();
  };
  return (
    <Form danger={danger} change={change} submit={submit} onCancel={close} onDone={done}>
      <Text size="sm">{children}</Text>
    </Form>
  );
}

/** An action that cannot be undone, and so asks first. */
export function Confirm({ needs, label, title, look, ...question }: Trigger & Question): ReactNode {
  return (
    <Action needs={needs} label={label} title={title} look={look}>
      {(close) => <ConfirmForm {...question} submit={label} close={close} />}
    </Action>
  );
}
