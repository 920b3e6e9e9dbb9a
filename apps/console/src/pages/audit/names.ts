import { actorName } from '#libs/api-client';
import { isRejection } from '#libs/contracts/event-types';
import type { EventView } from '#libs/contracts/events';
import { useAll } from '../../api/queries.js';

export interface Names {
  readonly groups: { group: string; items: { value: string; label: string }[] }[];
  readonly of: (id: string | null | undefined) => string | undefined;
}

/** These lists may be long, and every page of the audit needs them. */
export const FOR_NAMES = { goodFor: 60_000 };

/** Events name who acted by id. These are the names that the ids have now. */
export function useNames(): Names {
  const agents = useAll('GET /agents', {}, FOR_NAMES).data ?? [];
  const members = useAll('GET /members', {}, FOR_NAMES).data ?? [];
  const people = useAll('GET /people', {}, FOR_NAMES).data ?? [];
  const groups = [
    { group: 'Agents', items: agents.map(({ id, name }) => ({ value: id, label: name })) },
    { group: 'Members', items: members.map(({ id, email }) => ({ value: id, label: email })) },
    { group: 'People', items: people.map(({ id, name }) => ({ value: id, label: name })) },
  ].filter(({ items }) => items.length > 0);
  const byId = new Map(groups.flatMap(({ items }) => items.map((one) => [one.value, one.label])));
  return { groups, of: (id) => byId.get(id ?? '') };
}

export function actorOf(event: EventView, names: Names): string {
  const { actor, type } = event;
  if (actor === null) return isRejection(type) ? 'Unknown' : 'Gatehouse';
  return actorName(event) ?? names.of(actor) ?? `…${actor.slice(-8)}`;
}
