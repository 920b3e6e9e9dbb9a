import { NativeSelect, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { useAll, useChange } from '../../../api/queries.js';
import { useVisit } from '../../../api/visit.js';
import { Action, Confirm } from '../../../ui/action.js';
import { RowButton } from '../../../ui/dialog.js';
import { Form } from '../../../ui/form.js';
import { Section } from '../../../ui/page.js';
import { optionsOf } from '../../../ui/records.js';
import { Listing } from '../../../ui/rows.js';
import { Empty, Failure } from '../../../ui/states.js';
import { Tag } from '../../../ui/text.js';
import { Time } from '../../../ui/time.js';
import { FormatChoice, FORMATS, type Format } from './formats.js';

type Schedule = Item<'GET /report-schedules'>;

const FREQUENCIES = { daily: 'Daily', weekly: 'Weekly', monthly: 'Monthly' };

const nameOf = ({ frequency, format }: Schedule): string => `${frequency} ${FORMATS[format].label}`;

function ScheduleForm(): ReactNode {
  const [format, setFormat] = useState<Format>('evidence');
  const [frequency, setFrequency] = useState<Schedule['frequency']>('monthly');
  const [description, setDescription] = useState('');
  const change = useChange((client) =>
    client.call('POST /report-schedules', {
      body: { format, frequency, description: description.trim() || null },
    }),
  );
  return (
    <Form change={change} submit="Add schedule">
      <FormatChoice value={format} onChange={setFormat} />
      <NativeSelect
        label="How often"
        description="Periods are in UTC, and weeks start on Monday."
        data={optionsOf(FREQUENCIES)}
        value={frequency}
        onChange={({ target }) => setFrequency(target.value as Schedule['frequency'])}
      />
      <TextInput
        label="Description (optional)"
        maxLength={200}
        value={description}
        onChange={({ target }) => setDescription(target.value)}
      />
    </Form>
  );
}

export function Schedules(): ReactNode {
  const schedules = useAll('GET /report-schedules', {});
  const mayEdit = useVisit().may('PATCH /report-schedules/{id}');
  const toggle = useChange((client, { id, enabled }: Schedule) =>
    client.call('PATCH /report-schedules/{id}', { id, body: { enabled: !enabled } }),
  );
  const actions = (schedule: Schedule): ReactNode => {
    const verb = schedule.enabled ? 'Pause' : 'Resume';
    return (
      <>
        <RowButton
          label={verb}
          title={`${verb} the ${nameOf(schedule)}`}
          onClick={() => toggle.mutate(schedule)}
        />
        <Confirm
          needs="DELETE /report-schedules/{id}"
          look="row"
          label="Remove"
          title={`Remove the ${nameOf(schedule)}`}
          run={(client) => client.call('DELETE /report-schedules/{id}', { id: schedule.id })}
        >
          It makes no more reports. Those that it made stay.
        </Confirm>
      </>
    );
  };
  return (
    <Section
      title="Schedules"
      description="A report of each day, week or month, made when the period ends."
      actions={
        <Action needs="POST /report-schedules" label="New schedule">
          <ScheduleForm />
        </Action>
      }
    >
      {toggle.error && <Failure error={toggle.error} />}
      <Listing
        from={schedules}
        label="Schedules"
        keyOf={({ id }) => id}
        columns={{
          Format: ({ format }) => <b>{FORMATS[format].label}</b>,
          'How often': ({ frequency }) => FREQUENCIES[frequency],
          Description: ({ description }) => description,
          Next: ({ enabled, next }) =>
            enabled ? <Time at={next.dueAt} exact /> : <Tag>Paused</Tag>,
        }}
        actions={mayEdit ? actions : undefined}
        empty={<Empty title="No schedules" />}
      />
    </Section>
  );
}
