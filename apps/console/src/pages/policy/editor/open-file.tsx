import { Button, FileButton, Group, Modal, Text } from '@mantine/core';
import { useRef, useState, type ReactNode } from 'react';
import { NOT_UTF8, plainLines } from '#libs/base/text';
import { Shown } from '../../../ui/text.js';

const MAX_BYTES = 2 ** 20;

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is over a policy's limit of 1 MiB.`);
  const bytes = await file.arrayBuffer();
  try {
    return plainLines(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (cause) {
    throw new Error(`${file.name} ${NOT_UTF8}.`, { cause });
  }
}

export function OpenFile({
  replaces,
  onText,
  onError,
}: {
  /** Whether there is a draft to lose. */
  replaces: boolean;
  onText: (text: string) => void;
  onError: (error: Error) => void;
}): ReactNode {
  const reset = useRef<() => void>(null);
  const [asked, setAsked] = useState<File>();
  const leave = (): void => {
    setAsked(undefined);
    // Or choosing the same file again would do nothing.
    reset.current?.();
  };
  const load = (file: File): void => void textOf(file).then(onText, onError).finally(leave);
  return (
    <>
      <FileButton
        resetRef={reset}
        accept=".yaml,.yml,.json,.jsonc,.txt"
        inputProps={{ 'aria-label': 'Policy file' }}
        onChange={(file) => file && (replaces ? setAsked(file) : load(file))}
      >
        {(props) => (
          <Button variant="default" {...props}>
            Open file
          </Button>
        )}
      </FileButton>
      <Modal opened={Boolean(asked)} onClose={leave} title={<b>Replace your draft</b>}>
        <Text size="sm">
          The text of <Shown>{asked?.name ?? 'the file'}</Shown> takes the place of your draft.
        </Text>
        <Group justify="flex-end" gap="xs" mt="md">
          <Button variant="default" onClick={leave}>
            Cancel
          </Button>
          <Button color="red" onClick={() => asked && load(asked)}>
            Replace draft
          </Button>
        </Group>
      </Modal>
    </>
  );
}
