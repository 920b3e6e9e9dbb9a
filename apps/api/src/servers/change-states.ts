import { setImmediate as nextTurn } from 'node:timers/promises';
import { Any } from 'typeorm';
import { Tool, ToolChange, type Server, type TenantTransaction } from '#libs/database';
import type { Finding } from '#libs/detectors';
import {
  differenceFrom,
  fitsPin,
  keepsText,
  storedProfile,
  suggestionFor,
} from '#libs/upstreams/servers';
import type { ChangeView } from './servers.schemas.js';

/** What a waiting change means for callers and for an admin. */
export interface ChangeState extends Pick<
  ChangeView,
  'status' | 'textOnly' | 'refused' | 'suggestion'
> {
  /** The pin stays in use, and nothing looks suspicious: it needs nobody's attention. */
  readonly kept: boolean;
}

const statusOf = (findings: readonly Finding[], wasPinned: boolean): ChangeState['status'] =>
  findings.length > 0 ? 'flagged' : wasPinned ? 'changed' : 'new';

export function toolState(
  { settings }: Server,
  change: ToolChange,
  pin: Tool | undefined,
): ChangeState {
  const status = statusOf(change.findings, pin !== undefined);
  const textOnly = differenceFrom(pin, change) === 'text';
  const refused = !fitsPin(pin, change, settings);
  const suggestion = textOnly ? suggestionFor(change.textChanges, settings) : null;
  return { status, textOnly, refused, suggestion, kept: !refused && status === 'changed' };
}

export function instructionsState(server: Server): ChangeState | undefined {
  const { waiting, instructions, textChanges = 0 } = storedProfile(server);
  if (!waiting) return undefined;
  const status = statusOf(waiting.findings, instructions !== undefined);
  return {
    status,
    textOnly: true,
    refused: false,
    suggestion: suggestionFor(textChanges, server.settings),
    kept: keepsText(server.settings) && status === 'changed',
  };
}

/** By the tool's name. Only a change to a pinned tool needs its definition loaded. */
export async function toolStates(
  { manager, tenantId }: TenantTransaction,
  server: Server,
): Promise<Map<string, ChangeState>> {
  const where = { tenantId, serverId: server.id };
  const all = await manager.find(ToolChange, { select: { name: true, findings: true }, where });
  if (all.length === 0) return new Map();
  const named = (rows: readonly { name: string }[]): object => ({
    ...where,
    name: Any(rows.map(({ name }) => name)),
  });
  const pinned = await manager.findBy(Tool, named(all));
  const pins = new Map(pinned.map((pin) => [pin.name, pin]));
  const states = new Map<string, ChangeState>();
  for (const change of all)
    if (!pins.has(change.name)) states.set(change.name, toolState(server, change, undefined));
  for (const change of await manager.findBy(ToolChange, named(pinned))) {
    states.set(change.name, toolState(server, change, pins.get(change.name)));
    // Comparing large definitions must not hold up other requests.
    await nextTurn();
  }
  return states;
}
