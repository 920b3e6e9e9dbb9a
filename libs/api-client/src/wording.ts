import type { EventView } from '#libs/contracts/events';

/** A score is a sum without a top, so only the thresholds give it a scale. */
export const THREAT_SCALE =
  'by default, 40 raises an alert and 70 blocks, not counting what is in documents';

export const TASK_WORDS = {
  relayed: 'it ran as a task, which the client got',
  polled: 'it ran as a task, which Gatehouse polled for the client',
} as const;

/** `server/name`, as policies and the audit log have it, for the `server__name` that MCP clients see. */
export const slashed = (name: string): string =>
  name.includes('/') ? name : name.replace(/^([\w*-]{1,40}?)__/, '$1/');

/** The tool, agent, member or server that an event is about. */
export function subjectName({
  tool,
  agent,
  member,
  server,
  connector,
  toolset,
  user,
  group,
  scimToken,
}: EventView): string | undefined {
  const email = typeof member === 'object' ? member?.email : undefined;
  return (
    tool ??
    agent?.name ??
    email ??
    user?.userName ??
    (group ?? scimToken)?.name ??
    (typeof server === 'string' ? server : (server ?? connector ?? toolset)?.name)
  );
}

export const homeHolder = ({ caller }: { caller: { id: string; name: string } | null }): string =>
  caller ? caller.name || caller.id : 'all callers';

export function sizeText(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  const unit = ['bytes', 'KiB', 'MiB', 'GiB'][power] ?? '';
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${unit}`;
}
