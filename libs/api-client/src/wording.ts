import type { EventView } from '#libs/contracts/events';

/** A score is a sum without a top, so only the thresholds give it a scale. */
export const THREAT_SCALE =
  'by default, 40 raises an alert and 70 blocks, not counting what is in documents';

export const TASK_WORDS = {
  relayed: 'it ran as a task, which the client got',
  polled: 'it ran as a task, which Gatehouse polled for the client',
} as const;

const isName = (name: unknown): name is string => typeof name === 'string' && name !== '';

/** `server/name`, as policies and the audit log have it, for the `server__name` that MCP clients see. */
export const slashed = (name: string): string =>
  name.includes('/') ? name : name.replace(/^([\w*-]{1,40}?)__/, '$1/');

/** The name that an event has for its actor. It outlasts a renaming or a removal. */
export function actorName({ actor, by, caller }: EventView): string | undefined {
  if (actor === null) return undefined;
  return [by?.email, caller?.name, by?.name].find(isName);
}

/** Who or what an event is about. */
export function subjectName(event: EventView): string | undefined {
  const { member, server, issuer, provider, webhook, siem, scimToken, userCount } = event;
  return [
    event.tool,
    event.agent?.name,
    typeof member === 'object' && member?.email,
    event.user?.userName,
    event.group?.name,
    scimToken?.name ?? scimToken?.id,
    typeof server === 'string' ? server : (server ?? event.connector ?? event.toolset)?.name,
    (typeof issuer === 'object' ? issuer : provider)?.issuer,
    webhook?.description,
    (webhook ?? siem)?.origin,
    event.schedule?.description,
    event.email,
    event.subject,
    userCount !== undefined && `users: ${userCount}, groups: ${event.groupCount ?? 0}`,
  ].find(isName);
}

/** What sets an event apart from the others of its type and subject. */
export function eventNote(event: EventView): string | undefined {
  const { type, user, changed, certificate, addedUsers, removedUsers = [] } = event;
  if (event.matched === false) return 'matched nobody known';
  if (user && changed?.includes('active')) return user.active ? 'activated' : 'deactivated';
  if (user && changed) return `changed ${changed.join(', ')}`;
  if (type === 'scim_user.created' && user?.active === false) return 'inactive';
  if (addedUsers) return `${addedUsers.length} joined, ${removedUsers.length} left`;
  if (certificate) return `${certificate.field} expires ${certificate.expiresAt.slice(0, 10)}`;
  if (type === 'connector.connected' && event.address) return `from ${event.address}`;
  return type === 'siem.failing' ? event.cause : undefined;
}

export const homeHolder = ({ caller }: { caller: { id: string; name: string } | null }): string =>
  caller ? caller.name || caller.id : 'all callers';

export function sizeText(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  const unit = ['bytes', 'KiB', 'MiB', 'GiB'][power] ?? '';
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${unit}`;
}
