import { isDeepStrictEqual } from 'node:util';
import { EVENTS } from '../../dist/libs/contracts/src/events/index.js';
import { sql } from '../../dist/tools/harness/postgres.js';

/** Every event in a database that has its detail, chained or still waiting. It takes a superuser. */
export async function eventsAt(url) {
  const chained = await sql(
    url,
    'SELECT type, outcome, detail FROM audit_log JOIN audit_details USING (tenant_id, seq)',
  );
  const waiting = await sql(url, 'SELECT body FROM audit_intake');
  return [
    ...chained.map((row) => ({ ...row, detail: JSON.parse(row.detail) })),
    ...waiting.map(({ body }) => JSON.parse(body)),
  ];
}

function misfitOf({ type, outcome, detail }) {
  if (!Object.hasOwn(EVENTS, type)) return 'the type has no schema';
  if (!EVENTS[type].outcomes.includes(outcome)) return `the outcome ${outcome} is not listed`;
  const { data, error } = EVENTS[type].detail.safeParse(detail);
  if (error) return error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join();
  // Parsing drops the keys that a schema does not name.
  const lost = Object.keys(detail).filter((key) => !isDeepStrictEqual(data[key], detail[key]));
  return lost.length > 0 ? `the schema lacks ${lost.join(', ')}, or a key within` : undefined;
}

/** How these events depart from their schemas, each way once. */
export function misfitsIn(events) {
  const misfits = events.map((event) => [event.type, misfitOf(event)]).filter(([, why]) => why);
  return [...new Set(misfits.map((misfit) => misfit.join(': ')))];
}
