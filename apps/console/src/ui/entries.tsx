import { Button, CloseButton, Input, Stack, TextInput } from '@mantine/core';
import { randomId } from '@mantine/hooks';
import { PlusIcon } from '@primer/octicons-react';
import type { ReactNode } from 'react';
import './entries.css';

/** One entry of a map, while it is edited. */
export interface Entry<Value> {
  readonly key: string;
  readonly name: string;
  readonly value: Value;
}

export const entriesOf = <Value,>(map: Readonly<Record<string, Value>> = {}): Entry<Value>[] =>
  Object.entries(map).map(([name, value]) => ({ key: randomId(), name, value }));

/** For values that are stored, and never shown. */
export const blankEntries = (names: readonly string[] = []): Entry<string>[] =>
  names.map((name) => ({ key: randomId(), name, value: '' }));

interface Props<Value> {
  readonly label: string;
  readonly description: string;
  /** What an entry's name is, such as "Group". */
  readonly noun: string;
  readonly blank: Value;
  readonly value?: readonly Entry<Value>[];
  readonly error?: ReactNode;
  readonly onChange: (entries: Entry<Value>[]) => void;
  readonly children: (value: Value, set: (value: Value) => void) => ReactNode;
}

export function Entries<Value>(props: Props<Value>): ReactNode {
  const { label, description, noun, blank, value: entries = [], error, onChange, children } = props;
  const edit = (index: number, entry: Entry<Value>): void =>
    onChange(entries.map((old, at) => (at === index ? entry : old)));
  return (
    <Stack gap={6} role="group" aria-label={label}>
      <div>
        <Input.Label labelElement="div">{label}</Input.Label>
        <Input.Description>{description}</Input.Description>
      </div>
      {entries.map((entry, index) => (
        <div key={entry.key} className="entry" role="group" aria-label={`${noun} ${index + 1}`}>
          <div>
            <TextInput
              label={noun}
              required
              withAsterisk={false}
              autoCapitalize="none"
              autoFocus={entry.name === ''}
              value={entry.name}
              onChange={({ target }) => edit(index, { ...entry, name: target.value })}
            />
            {children(entry.value, (value) => edit(index, { ...entry, value }))}
          </div>
          <CloseButton
            aria-label={`Remove ${noun.toLowerCase()} ${index + 1}`}
            onClick={() => onChange(entries.filter((other) => other !== entry))}
          />
        </div>
      ))}
      {error && <Input.Error>{error}</Input.Error>}
      <Button
        w="fit-content"
        variant="default"
        size="compact-sm"
        fw={500}
        leftSection={<PlusIcon />}
        onClick={() => onChange([...entries, { key: randomId(), name: '', value: blank }])}
      >
        Add a {noun.toLowerCase()}
      </Button>
    </Stack>
  );
}

/** Names with a text each. */
export function Pairs({
  secret,
  ...props
}: Omit<Props<string>, 'blank' | 'children'> & { secret?: boolean }): ReactNode {
  return (
    <Entries blank="" {...props}>
      {(value, set) => (
        <TextInput
          label="Value"
          required
          withAsterisk={false}
          {...(secret && { type: 'password', autoComplete: 'new-password' })}
          value={value}
          onChange={({ target }) => set(target.value)}
        />
      )}
    </Entries>
  );
}
