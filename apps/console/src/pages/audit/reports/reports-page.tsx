import { Button, Group } from '@mantine/core';
import { DownloadIcon } from '@primer/octicons-react';
import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { usePages } from '../../../api/queries.js';
import { useVisit } from '../../../api/visit.js';
import { Action, Confirm } from '../../../ui/action.js';
import { Page, Section } from '../../../ui/page.js';
import { Listing } from '../../../ui/rows.js';
import { Empty } from '../../../ui/states.js';
import { count, Shown, Tag } from '../../../ui/text.js';
import { Time } from '../../../ui/time.js';
import { HEADING } from '../heading.js';
import { OutcomeTag } from '../outcome.js';
import { whileRunning } from '../running.js';
import { FORMATS } from './formats.js';
import { RequestForm } from './request-form.js';
import { Schedules } from './schedules.js';

type Report = Item<'GET /reports'>;

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

const nameOf = ({ format, createdAt }: Report): string =>
  `${FORMATS[format].label} of ${MOMENT.format(new Date(createdAt))}`.replace(/\s/g, ' ');

function periodOf({ from, to }: Report): string {
  if (from && to) return MOMENT.formatRange(new Date(from), new Date(to));
  if (from) return `From ${MOMENT.format(new Date(from))}`;
  return to ? `Until ${MOMENT.format(new Date(to))}` : 'The whole log';
}

function sizeOf({ events, bytes }: Report): string | undefined {
  if (events === undefined || bytes === undefined) return undefined;
  const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
  return `${count(events, 'event')}, ${size}`;
}

function Status({ report: { status, chain, error } }: { report: Report }): ReactNode {
  const at = chain?.firstBadSeq ? ` at record ${chain.firstBadSeq}` : '';
  return (
    <Group gap={6}>
      <OutcomeTag outcome={status} />
      {chain?.status === 'intact' && <Tag>Chain intact</Tag>}
      {chain?.status === 'gap' && <Tag tone="warn">Chain has a gap</Tag>}
      {chain?.status === 'broken' && <Tag tone="bad">{`Chain broken${at}`}</Tag>}
      {error && <Shown>{error}</Shown>}
    </Group>
  );
}

function ReportActions({ report }: { report: Report }): ReactNode {
  const { id, status } = report;
  const { client } = useVisit();
  return (
    <>
      {status === 'ready' && (
        <Button
          component="a"
          href={client.urlOf('GET /reports/{id}/download', { id })}
          download
          size="compact-sm"
          variant="default"
          fw={500}
          leftSection={<DownloadIcon />}
          aria-label={`Download the ${nameOf(report)}`}
        >
          Download
        </Button>
      )}
      {status !== 'running' && (
        <Confirm
          needs="DELETE /reports/{id}"
          look="row"
          label="Delete"
          title={`Delete the ${nameOf(report)}`}
          run={(api) => api.call('DELETE /reports/{id}', { id })}
        >
          The file is deleted. The events stay in the audit log.
        </Confirm>
      )}
    </>
  );
}

export function ReportsPage(): ReactNode {
  const reports = usePages('GET /reports', { limit: 20 }, { poll: whileRunning });
  return (
    <Page {...HEADING}>
      <Section
        title="Reports"
        description="The chain is verified while a report is written."
        actions={
          <Action needs="POST /reports" look="primary" label="New report">
            <RequestForm />
          </Action>
        }
      >
        <Listing
          from={reports}
          label="Reports"
          keyOf={({ id }) => id}
          columns={{
            Format: ({ format }) => <b>{FORMATS[format].label}</b>,
            Requested: ({ createdAt }) => <Time at={createdAt} />,
            Period: (report) => <span>{periodOf(report)}</span>,
            Status: (report) => <Status report={report} />,
            Size: (report) => <span>{sizeOf(report)}</span>,
          }}
          actions={(report) => <ReportActions report={report} />}
          empty={
            <Empty title="No reports yet">
              Export the log as a summary, an evidence pack, or data for another tool.
            </Empty>
          }
        />
      </Section>
      <Schedules />
    </Page>
  );
}
