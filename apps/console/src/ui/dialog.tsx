import { Button, Modal, type ModalProps } from '@mantine/core';
import { createContext, use, useLayoutEffect, useState, type ReactNode } from 'react';
import { visible } from '#libs/base/text';
import { useVisit } from '../api/visit.js';

const Enclosing = createContext<
  { close: () => void; showsSecret: (shows: boolean) => void } | undefined
>(undefined);

/** Closes the dialog around the caller, if there is one. */
export const useClose = (): (() => void) | undefined => use(Enclosing)?.close;

/** Keeps Escape from closing the dialog around the caller, if there is one. */
export function useShownOnce(): void {
  const showsSecret = use(Enclosing)?.showsSecret;
  useLayoutEffect(() => {
    showsSecret?.(true);
    return () => showsSecret?.(false);
  }, [showsSecret]);
}

export function Dialog({ title, children, ...props }: ModalProps & { title: string }): ReactNode {
  const [hasSecret, showsSecret] = useState(false);
  const { ended } = useVisit();
  return (
    <Modal
      closeOnClickOutside={false}
      // Escape reaches every open dialog, also one beneath the one that asks for a sign-in.
      closeOnEscape={!ended && !hasSecret}
      title={<b>{visible(title)}</b>}
      {...props}
    >
      <Enclosing value={{ close: props.onClose, showsSecret }}>{children}</Enclosing>
    </Modal>
  );
}

/** Above the dialog that asks for a new sign-in, which would hide the key to sign in with. */
const ON_TOP = { zIndex: 600, transitionProps: { exitDuration: 0 } };

/** For an outcome that must outlast the row whose button opened it. It is open while it has content. */
export function ListDialog(props: Omit<ModalProps, 'opened'> & { title: string }): ReactNode {
  return <Dialog opened={Boolean(props.children)} {...ON_TOP} {...props} />;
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

export const takeFocus = (element: HTMLElement | null): void => element?.focus();
