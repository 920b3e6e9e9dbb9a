import type { Input } from '#libs/api-client';
import { isEventType } from '#libs/contracts/event-types';

const NAMES = ['type', 'decision', 'caller', 'tool', 'session', 'from', 'to'] as const;

/** As the address has them. An empty one is not set. */
export type Filters = Readonly<Record<(typeof NAMES)[number], string>>;

export const DECISIONS = [
  { value: 'allow', label: 'Allowed' },
  { value: 'deny', label: 'Refused' },
  { value: 'hold', label: 'Held' },
] as const;

export function filtersIn(given: URLSearchParams): Filters {
  return Object.fromEntries(NAMES.map((name) => [name, given.get(name) ?? ''])) as Filters;
}

/** A filter that makes no sense is never dropped: the list would pass for its answer. The API checks the times. */
export function queryOf(filters: Filters): { query?: Input<'GET /audit/events'>; fault?: string } {
  const type = isEventType(filters.type) ? filters.type : undefined;
  const decision = DECISIONS.find(({ value }) => value === filters.decision)?.value;
  if (filters.type && !type) return { fault: `There is no type of event "${filters.type}".` };
  if (filters.decision && !decision)
    return { fault: `A decision is allow, deny or hold, and not "${filters.decision}".` };
  const given = Object.fromEntries(Object.entries(filters).filter(([, value]) => value));
  return { query: { ...given, type, decision, order: 'desc' } };
}
