import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { count, Tag } from '../../../ui/text.js';

export type Destination = Item<'GET /siem-destinations'>;

interface Format {
  readonly label: string;
  readonly example: string;
  /** What its headers are for. */
  readonly headers?: string;
}

export const FORMATS: Readonly<Record<Destination['format'], Format>> = {
  splunk_hec: {
    label: 'Splunk',
    example: 'https://splunk.example.com:8088/services/collector/event',
    headers: 'Add Authorization, with the value Splunk TOKEN.',
  },
  elastic_bulk: {
    label: 'Elasticsearch or OpenSearch',
    example: 'https://search.example.com:9200/gatehouse/_bulk',
    headers: 'Add Authorization, with the value ApiKey KEY or Basic CREDENTIALS.',
  },
  sentinel: {
    label: 'Microsoft Sentinel',
    example: 'https://…/dataCollectionRules/dcr-…/streams/Custom-Gatehouse',
  },
  ndjson: { label: 'Another collector: one event a line', example: 'https://…' },
  json: { label: 'Another collector: a JSON array', example: 'https://…' },
};

export const nameOf = ({ description, origin }: Destination): string => description ?? origin;

export function DestinationState({ of }: { of: Destination }): ReactNode {
  const { enabled, failures, rejected } = of;
  if (!enabled) return <Tag>Paused</Tag>;
  if (failures > 0) return <Tag tone="bad">Failing</Tag>;
  if (rejected > 0) return <Tag tone="warn">{`${count(rejected, 'event')} rejected`}</Tag>;
  return <Tag tone="good">Sending</Tag>;
}
