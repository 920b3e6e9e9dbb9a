import { Autocomplete, Button, NativeSelect, Stack, TagsInput, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useDebouncedValue } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { visible } from '#libs/base/text';
import { useAll, useAnswer } from '../../../api/queries.js';
import { Shown } from '../../../ui/text.js';
import { faultsIn, type Question } from './question.js';

const renderOption = ({ option }: { option: { value: string } }): ReactNode => (
  <Shown>{option.value}</Shown>
);

export function QuestionForm({
  initial,
  onAsk,
  children,
}: {
  initial: Question;
  onAsk: (question: Question) => void;
  children: ReactNode;
}): ReactNode {
  const form = useForm({ initialValues: initial, validate: faultsIn });
  const [search] = useDebouncedValue(form.values.tool.trim(), 250);
  // The one list of tools and roles that a deployer may read too.
  const { data: known } = useAnswer(
    'POST /policy/access',
    { body: { search, limit: 20 } },
    { keepPrevious: true },
  );
  const { data: agents = [] } = useAll('GET /agents', {});
  const callers = agents.map(({ id, name }) => ({ value: id, label: visible(name) }));
  if (initial.caller && !callers.some(({ value }) => value === initial.caller))
    callers.push({ value: initial.caller, label: visible(`Caller ${initial.caller}`) });

  return (
    <form onSubmit={form.onSubmit((asked) => onAsk({ ...asked, tool: asked.tool.trim() }))}>
      <Stack gap="sm">
        {callers.length > 0 && (
          <NativeSelect
            label="Caller"
            data={[{ value: '', label: 'Anyone with these roles' }, ...callers]}
            {...form.getInputProps('caller')}
          />
        )}
        {!form.values.caller && (
          <TagsInput
            label="Roles"
            placeholder="Add a role"
            data={known?.roles}
            maxTags={100}
            renderOption={renderOption}
            {...form.getInputProps('roles')}
          />
        )}
        <Autocomplete
          label="Tool"
          placeholder="server/tool"
          maxLength={1000}
          data={known?.items.map(({ tool }) => tool)}
          renderOption={renderOption}
          {...form.getInputProps('tool')}
        />
        <Textarea
          label="Arguments"
          description="A JSON object. It is not kept in the address."
          placeholder="{}"
          rows={4}
          resize="vertical"
          spellCheck={false}
          classNames={{ input: 'mono' }}
          {...form.getInputProps('args')}
        />
        <TagsInput
          label="Earlier calls"
          description="Optional, for flow rules: what the caller has just called."
          placeholder="server/tool"
          maxTags={100}
          {...form.getInputProps('after')}
        />
        {children}
        <Button type="submit" ml="auto">
          Explain
        </Button>
      </Stack>
    </form>
  );
}
