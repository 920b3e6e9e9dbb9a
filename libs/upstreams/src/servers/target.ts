import type { ProtectedServer, UpstreamAuth } from '#libs/upstreams/accounts';
import type { Server } from '#libs/database';
import type { Keyring } from '#libs/keyring';
import type { HttpTarget } from '#libs/mcp';
import type { Command } from '#libs/mcp/sandbox';
import type { StoredTls } from './certificates.js';

interface History {
  /** Former credentials, which are still redacted until a time in milliseconds since 1970. */
  readonly replaced?: readonly { readonly value: string; readonly until: number }[];
}

export interface UrlTarget extends Pick<HttpTarget, 'url' | 'headers'>, History {
  readonly auth?: UpstreamAuth;
  readonly tls?: StoredTls;
  /** The name of the connector that makes the requests. */
  readonly connector?: string;
}

/** Where a server is, and the credentials for it. */
export type Target = UrlTarget | (Command & History);

export const isCommand = (target: Target): target is Command => 'command' in target;

export const authOf = (target: Target): UpstreamAuth | undefined =>
  isCommand(target) ? undefined : target.auth;

export const tlsIn = (target: Target): StoredTls | undefined =>
  isCommand(target) ? undefined : target.tls;

const placeOf = (keyring: Keyring, serverId: string): string =>
  `server/${keyring.tenantId}/${serverId}`;

export function sealTarget(keyring: Keyring, serverId: string, target: Target): Buffer {
  return keyring.encrypt(JSON.stringify(target), placeOf(keyring, serverId));
}

export function openTarget(keyring: Keyring, server: Pick<Server, 'id' | 'sealedTarget'>): Target {
  return JSON.parse(keyring.decrypt(server.sealedTarget, placeOf(keyring, server.id))) as Target;
}

/** Nothing for a server that is called without OAuth. */
export function asProtected(keyring: Keyring, server: Server): ProtectedServer | undefined {
  const auth = authOf(openTarget(keyring, server));
  return auth && { id: server.id, name: server.name, auth };
}
