import type { EntityManager } from 'typeorm';
import { binaryArray, type AuditHead } from '#libs/database';
import { isAlert, tally } from '../counts/tally.js';
import type { TimedEvent } from '../intake.js';
import type { StoredEvent } from '../record.js';

/** One or more events of one tenant, the record of each, and the head that follows the last. */
export interface Addition {
  readonly events: readonly TimedEvent[];
  readonly links: readonly StoredEvent[];
  readonly head: AuditHead;
}

type Column = <Row, Name extends keyof Row>(rows: readonly Row[], name: Name) => Row[Name][];

const column: Column = (rows, name) => rows.map((row) => row[name]);

/** The tenants' rows in one list, and where each tenant's end in it. */
function joined<Row>(groups: readonly (readonly Row[])[]): [rows: Row[], ends: Buffer] {
  const rows: Row[] = [];
  return [rows, binaryArray.integer(groups.map((group) => rows.push(...group)))];
}

const alertsIn = ({ events, links }: Addition): StoredEvent[] =>
  links.filter((_, index) => events[index] && isAlert(events[index]));

/** One statement. The overview's counts are part of it, so that each event counts exactly once. */
export async function appendToChains(
  manager: EntityManager,
  additions: readonly Addition[],
): Promise<void> {
  const { bigint, bytea, integer, text, timestamptz, uuid } = binaryArray;
  const heads = column(additions, 'head');
  const [links, linkEnds] = joined(column(additions, 'links'));
  const [alerts, alertEnds] = joined(additions.map(alertsIn));
  const [counts, countEnds] = joined(column(additions, 'events').map(tally));
  const values = [
    uuid(column(heads, 'tenantId')),
    uuid(column(heads, 'keyId')),
    bytea(column(heads, 'mac')),

    linkEnds,
    bigint(column(links, 'seq')),
    uuid(column(links, 'id')),
    timestamptz(column(links, 'time')),
    ...(['type', 'actorId', 'outcome'] as const).map((name) => text(column(links, name))),
    ...(['record', 'hash', 'mac', 'salt', 'detail'] as const).map((name) =>
      bytea(column(links, name)),
    ),
    ...(['callId', 'session', 'tool'] as const).map((name) => text(column(links, name))),

    alertEnds,
    bigint(column(alerts, 'seq')),
    timestamptz(column(alerts, 'time')),

    countEnds,
    integer(column(counts, 'span')),
    text(column(counts, 'kind')),
    timestamptz(column(counts, 'start')),
    text(column(counts, 'name')),
    ...(['calls', 'allowed', 'refused', 'held'] as const).map((name) =>
      bigint(column(counts, name)),
    ),
  ];
  const places = values.map((_, index) => `$${index + 1}`);
  await manager.query(`SELECT append_to_chains(${places.join()})`, values);
}
