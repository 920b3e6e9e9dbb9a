import type { Server, TenantRow, TenantTransaction } from '#libs/database';
import type { Owner } from '#libs/mcp/sandbox';
import { unlink, type Removed } from '#libs/upstreams/accounts';
import {
  asProtected,
  NoTokenToProbe,
  openTarget,
  type Dialer,
  type ProbeResult,
  type Target,
} from '#libs/upstreams/servers';
import { Problem } from '../http/problem.js';
import type { Work } from '../store/tenant-store.js';
import { serverByName } from './server-by-name.js';

export interface StoredServer {
  readonly seen: Server;
  readonly current: Target;
}

export async function storedServer(tx: Work, name: string): Promise<StoredServer> {
  const seen = await serverByName(tx, name);
  return { seen, current: openTarget(tx.keyring, seen) };
}

/** A probe claims its folders, whether or not the server is then saved. A failure only keeps them for longer. */
export function settleMounts({ mounts }: Dialer, { tenantId, id }: TenantRow): Promise<void> {
  return mounts.settle(tenantId, id).catch(() => undefined);
}

export const ownerOf = ({ tenantId, id }: TenantRow): Owner => ({ tenantId, serverId: id });

/** A server that only callers can talk to is saved without a probe. */
export function putOff(error: unknown): ProbeResult {
  if (error instanceof NoTokenToProbe) return error.probe;
  throw error;
}

export async function unlinkAll(tx: Work, row: Server, cause: string): Promise<Removed[]> {
  const server = asProtected(tx.keyring, row);
  return server ? unlink(tx, server, [{}], cause) : [];
}

/** A probe happens outside any transaction, and what it rested on may have changed since. */
export async function unchanged(tx: TenantTransaction, seen: Server): Promise<Server> {
  const server = await serverByName(tx, seen.name);
  if (
    server.sealedTarget.equals(seen.sealedTarget) &&
    JSON.stringify(server.settings) === JSON.stringify(seen.settings)
  )
    return server;
  throw new Problem(
    'conflict',
    'Someone else changed this server meanwhile. Read it and try again.',
  );
}
