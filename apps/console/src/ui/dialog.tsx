import { Button, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { visible } from '#libs/base/text';
import { SecretModal } from './secret-modal.js';

/** Above the dialog that asks for a new sign-in, which would hide the key to sign in with. */
const ON_TOP = 600;

/** A dialog that a list owns, for an outcome that must outlast the row whose button opened it. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  /** It is open while it has any. */
  children: ReactNode;
}): ReactNode {
  return (
    <SecretModal
      opened={Boolean(children)}
      onClose={onClose}
      closeOnClickOutside={false}
      zIndex={ON_TOP}
      transitionProps={{ exitDuration: 0 }}
      title={<b>{visible(title)}</b>}
    >
      {children}
    </SecretModal>
  );
}

export function RowButton({
  label,
  title,
  onClick,
}: {
  label: string;
  title: string;
  onClick: () => void;
}): ReactNode {
  return (
    <Button
      variant="default"
      size="compact-sm"
      fw={500}
      aria-label={visible(title)}
      onClick={onClick}
    >
      {label}
    </Button>
  );
}

/** What a dialog shows in place of its form. It takes the focus, but not so that Enter dismisses it. */
export function Outcome({
  onDone,
  children,
}: {
  onDone: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    <Stack gap="sm" tabIndex={-1} ref={takeFocus} style={{ outline: 'none' }}>
      {children}
      <Group justify="flex-end">
        <Button onClick={onDone}>Done</Button>
      </Group>
    </Stack>
  );
}

export const takeFocus = (element: HTMLElement | null): void => element?.focus();
