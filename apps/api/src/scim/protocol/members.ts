import { ScimError } from './error.js';
import type { Filter } from './filter.js';
import type { Operation } from './operations.js';
import { fieldOf } from './values.js';

/** What a request does to a group's members, so that one of them costs the same in any group. */
export interface MemberChanges {
  /** Everyone who is not added is removed. */
  replacesAll: boolean;
  readonly added: Set<string>;
  readonly removed: Set<string>;
}

function idsIn(members: unknown): string[] {
  return [members ?? []].flat().map((member) => {
    const id = fieldOf(member, 'value');
    if (typeof id !== 'string')
      throw new ScimError('invalidValue', "Each of the members needs a user's id as its value.");
    return id.toLowerCase();
  });
}

function idsMatching(filter: Filter): string[] {
  if (filter.op === 'or') return [...idsMatching(filter.left), ...idsMatching(filter.right)];
  if (filter.op === 'eq' && filter.path.toLowerCase() === 'value')
    return [filter.value.toLowerCase()];
  throw new ScimError('invalidFilter', 'Choose members as members[value eq "id"].');
}

export const exactly = (members: unknown): MemberChanges => ({
  replacesAll: true,
  added: new Set(idsIn(members)),
  removed: new Set(),
});

export function memberChangesOf(operations: readonly Operation[]): MemberChanges {
  const changes: MemberChanges = { replacesAll: false, added: new Set(), removed: new Set() };
  const { added, removed } = changes;
  for (const { op, filter, sub, value } of operations) {
    if (sub || (filter && op !== 'remove'))
      throw new ScimError('mutability', 'A member can only be added or removed.');
    // Entra ID names those to remove in the value. By the RFC alone, that would remove everyone.
    const namesSome = filter ?? (value !== undefined && value !== null);
    if (op === 'replace' || (op === 'remove' && !namesSome)) {
      changes.replacesAll = true;
      added.clear();
    }
    const [from, to] = op === 'remove' ? [added, removed] : [removed, added];
    for (const id of filter ? idsMatching(filter) : idsIn(value)) {
      from.delete(id);
      to.add(id);
    }
  }
  return changes;
}
