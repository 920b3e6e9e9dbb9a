import type { StoredEvent } from '#libs/audit';
import type { SiemFormat, Tenant } from '#libs/database';
import { ocsfLine } from '#libs/exports/reports';
import { PUSH_LIMITS } from './limits.js';

interface Framing {
  readonly mediaType: string;
  readonly item: (line: string, event: StoredEvent) => string;
  readonly join: (items: readonly string[]) => string;
}

export interface Body {
  readonly mediaType: string;
  readonly text: string;
  readonly last: StoredEvent;
}

const lines = (items: readonly string[]): string => `${items.join('\n')}\n`;

const FRAMINGS: Readonly<Record<SiemFormat, Framing>> = {
  ndjson: { mediaType: 'application/x-ndjson', item: (line) => line, join: lines },
  json: {
    mediaType: 'application/json',
    item: (line) => line,
    join: (items) => `[${items.join()}]`,
  },
  splunk_hec: {
    mediaType: 'application/json',
    item: (line, { time }) =>
      `{"time":${Number(time) / 1000 || 0},"source":"gatehouse","sourcetype":"ocsf:api_activity","event":${line}}`,
    join: lines,
  },
};

/** Leaves room for any framing, so that no single event can be too large to send. */
const EVENT_BYTES = PUSH_LIMITS.batchBytes - 1000;

/** As many of the first events as fit one request. */
export function bodyOf(
  format: SiemFormat,
  tenant: Pick<Tenant, 'id' | 'slug'>,
  events: readonly StoredEvent[],
): Body | undefined {
  const { mediaType, item, join } = FRAMINGS[format];
  const items: string[] = [];
  let bytes = 1;
  for (const event of events) {
    const text = item(ocsfLine(event, tenant, EVENT_BYTES), event);
    bytes += Buffer.byteLength(text) + 1;
    if (bytes > PUSH_LIMITS.batchBytes) break;
    items.push(text);
  }
  const last = events[items.length - 1];
  return last && { mediaType, text: join(items), last };
}
