import { Button, Group, Stack, Text } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { CheckIcon, CopyIcon } from '@primer/octicons-react';
import type { ReactNode } from 'react';
import { visible } from '#libs/base/text';
import { useShownOnce } from './dialog.js';
import { Note, type Tone } from './text.js';

const DIFF_TONES: Readonly<Record<string, Tone>> = { '+': 'good', '-': 'bad', '@': 'info' };

function Frame({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <pre className="block" tabIndex={0} role="group" aria-label={label}>
      {children}
    </pre>
  );
}

/** Text as it is, or any other value as JSON. */
export function Block({ label, value }: { label: string; value: unknown }): ReactNode {
  const text = typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
  return <Frame label={label}>{visible(text)}</Frame>;
}

/** A unified diff. */
export function Diff({ label, text }: { label: string; text: string }): ReactNode {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  return (
    <Frame label={label}>
      {lines.slice(Math.max(0, firstHunk)).map((line, index) => (
        <span key={index} data-tone={DIFF_TONES[line.charAt(0)]}>
          {`${visible(line)}\n`}
        </span>
      ))}
    </Frame>
  );
}

export function CopyBlock({ label, text }: { label: string; text: string }): ReactNode {
  const { copy, copied, error } = useClipboard();
  return (
    <Stack gap={6}>
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" fw={500}>
          {label}
        </Text>
        <Button
          size="compact-sm"
          variant="default"
          leftSection={copied ? <CheckIcon /> : <CopyIcon />}
          aria-label={`${copied ? 'Copied' : 'Copy'}: ${label}`}
          onClick={() => copy(text)}
        >
          {copied ? 'Copied' : 'Copy'}
        </Button>
      </Group>
      <Block label={label} value={text} />
      {error && <Note tone="bad">The browser would not copy it. Select the text instead.</Note>}
    </Stack>
  );
}

export function Secret({ label, text }: { label: string; text: string }): ReactNode {
  useShownOnce();
  return (
    <Stack gap="sm">
      <Note tone="warn">It is shown only this once. Store it now.</Note>
      <CopyBlock label={label} text={text} />
    </Stack>
  );
}
