import { Button, Group, NativeSelect, Stack, TextInput } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import { useState, type ChangeEvent, type ReactNode, type SyntheticEvent } from 'react';
import { useLocation } from 'wouter';
import { slashed } from '#libs/api-client';
import { visible } from '#libs/base/text';
import { EVENT_TYPES, labelOf } from '#libs/contracts/event-types';
import { eventsHref } from '../../../ui/address.js';
import type { Names } from '../names.js';
import { PeriodInputs, toInstant, toLocal, type Period } from '../period.js';
import { DECISIONS, type Filters } from './filters.js';

const ANY = { value: '', label: 'Any' };
const TYPES = EVENT_TYPES.map((value) => ({ value, label: labelOf(value) })).sort((a, b) =>
  a.label.localeCompare(b.label),
);

const draftOf = (filters: Filters): Filters => ({
  ...filters,
  from: toLocal(filters.from, 'from'),
  to: toLocal(filters.to, 'to'),
});

/** A choice applies at once, and what is typed on Enter. */
export function FilterForm({
  filters,
  names,
  children,
}: {
  filters: Filters;
  names: Names;
  children: ReactNode;
}): ReactNode {
  const [, navigate] = useLocation();
  const [draft, setDraft] = useState(draftOf(filters));
  const [expanded, setExpanded] = useState(false);
  const href = eventsHref(filters);
  useDidUpdate(() => setDraft(draftOf(filters)), [href]);

  const apply = (next: Filters): void => {
    // An end that was left alone keeps its seconds.
    const end = (name: keyof Period): string | undefined =>
      next[name] && next[name] === toLocal(filters[name], name)
        ? filters[name]
        : toInstant(next[name], name);
    const typed = { tool: slashed(next.tool.trim()), session: next.session.trim() };
    const wanted = eventsHref({ ...next, ...typed, from: end('from'), to: end('to') });
    if (wanted !== href) navigate(wanted);
  };
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    apply(draft);
  };
  const field = (name: keyof Filters, then: (next: Filters) => void): object => ({
    value: draft[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) =>
      then({ ...draft, [name]: target.value }),
  });
  const more = expanded || Boolean(filters.session || filters.from || filters.to);

  return (
    <form role="search" aria-label="Filters" onSubmit={submit}>
      <Stack gap="xs">
        <div className="audit-filters">
          <NativeSelect label="Type" data={[ANY, ...TYPES]} {...field('type', apply)} />
          <NativeSelect label="Decision" data={[ANY, ...DECISIONS]} {...field('decision', apply)} />
          <NativeSelect label="Who" {...field('caller', apply)}>
            <option value="">Anyone</option>
            {draft.caller && !names.of(draft.caller) && (
              <option value={draft.caller}>{visible(draft.caller)}</option>
            )}
            {names.groups.map(({ group, items }) => (
              <optgroup key={group} label={group}>
                {items.map(({ value, label }) => (
                  <option key={value} value={value}>
                    {visible(label)}
                  </option>
                ))}
              </optgroup>
            ))}
          </NativeSelect>
          <TextInput
            label="Tool"
            placeholder="server/tool"
            autoCapitalize="none"
            maxLength={1000}
            {...field('tool', setDraft)}
          />
        </div>
        {more && (
          <div className="audit-filters" data-wide>
            <TextInput label="Session" maxLength={1000} {...field('session', setDraft)} />
            <PeriodInputs value={draft} onChange={(period) => setDraft({ ...draft, ...period })} />
          </div>
        )}
        <Group gap="xs" mt={4}>
          <Button type="submit">Search</Button>
          {!more && (
            <Button variant="default" onClick={() => setExpanded(true)}>
              More filters
            </Button>
          )}
          {href !== '/audit' && (
            <Button variant="default" onClick={() => navigate('/audit')}>
              Clear
            </Button>
          )}
          <Group ml="auto">{children}</Group>
        </Group>
      </Stack>
    </form>
  );
}
