import { Button, Group, Stack } from '@mantine/core';
import type { UseMutationResult } from '@tanstack/react-query';
import { useRef, useState, type ReactNode, type SyntheticEvent } from 'react';
import { ApiError } from '#libs/api-client';
import { takeFocus, useClose } from './dialog.js';
import { Failure } from './states.js';

export interface FormProps<Result> {
  readonly change: UseMutationResult<Result, Error, void>;
  /** The button's label. */
  readonly submit: string;
  /** What `useForm` gave, so that the API's faults are marked at their fields. */
  readonly fields?: { setErrors(errors: Record<string, string>): void };
  readonly danger?: boolean;
  /** What to show in place of the form before it is done, if anything. */
  readonly outcome?: (result: Result) => ReactNode;
  /** By default, the dialog around it closes. */
  readonly onDone?: (result: Result) => void;
  readonly children?: ReactNode;
}

/** The API may name a field that the form lacks, calls otherwise, or has folded away. */
function inputFor(form: HTMLFormElement | null, field: string): HTMLElement | undefined {
  const input = form?.querySelector<HTMLElement>(
    `:is(input, textarea, select)[data-path="${CSS.escape(field)}"]`,
  );
  return input?.checkVisibility() ? input : undefined;
}

/** A failure is shown above the button, unless one field says it all. What was typed stays. */
export function Form<Result>(props: FormProps<Result>): ReactNode {
  const close = useClose();
  const { change, submit, fields, danger, outcome, onDone = close, children } = props;
  const form = useRef<HTMLFormElement>(null);
  const [atField, setAtField] = useState<Error>();
  const mark = (error: Error): void => {
    const faults = error instanceof ApiError ? error.faults : [];
    fields?.setErrors(Object.fromEntries(faults.map(({ field, message }) => [field, message])));
    const [only, another] = faults;
    const input = fields && only && !another ? inputFor(form.current, only.field) : undefined;
    if (!input) return;
    setAtField(error);
    input.focus();
  };
  const finish = (result: Result): void => {
    if (!outcome?.(result)) onDone?.(result);
  };
  const send = (event: SyntheticEvent): void => {
    event.preventDefault();
    // React passes a dialog's events up to the form that opened it.
    event.stopPropagation();
    if (!change.isPending) change.mutateAsync().then(finish, mark);
  };

  const shown = change.isSuccess && outcome?.(change.data);
  // It takes the focus, but not so that Enter dismisses it.
  if (shown)
    return (
      <Stack gap="sm" tabIndex={-1} ref={takeFocus} style={{ outline: 'none' }}>
        {shown}
        <Button ml="auto" onClick={() => onDone?.(change.data)}>
          Done
        </Button>
      </Stack>
    );
  return (
    <form ref={form} onSubmit={send}>
      <Stack gap="sm">
        {children}
        {change.error && change.error !== atField && <Failure error={change.error} />}
        <Group justify="flex-end" gap="xs" mt={4}>
          {close && (
            <Button variant="default" onClick={close}>
              Cancel
            </Button>
          )}
          <Button type="submit" color={danger ? 'red' : undefined} loading={change.isPending}>
            {submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
