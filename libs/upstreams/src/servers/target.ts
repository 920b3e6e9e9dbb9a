import type { ProtectedServer, UpstreamAuth } from '#libs/upstreams/accounts';
import type { Server } from '#libs/database';
import { REDACTED, redactText } from '#libs/detectors';
import type { Keyring } from '#libs/keyring';
import type { HttpTarget } from '#libs/mcp';
import type { Command } from '#libs/mcp/sandbox';
import { KEY_IN_PATH, queryOf, secretsOf } from './secrets.js';

interface History {
  /** Former credentials, which are still redacted until a time in milliseconds since 1970. */
  readonly replaced?: readonly { readonly value: string; readonly until: number }[];
}

export interface UrlTarget extends Pick<HttpTarget, 'url' | 'headers'>, History {
  readonly auth?: UpstreamAuth;
}

/** Where a server is, and the credentials for it. */
export type Target = UrlTarget | (Command & History);

export const isCommand = (target: Target): target is Command => 'command' in target;

export const authOf = (target: Target): UpstreamAuth | undefined =>
  isCommand(target) ? undefined : target.auth;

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

interface AuthDescription extends Omit<UpstreamAuth['provider'], 'sendsIssuer'> {
  readonly type: UpstreamAuth['settings']['type'];
  readonly clientId: string;
  readonly hasClientSecret: boolean;
  readonly scopes: readonly string[];
  readonly resource: string | undefined;
  readonly audience: string | undefined;
  readonly parameterNames: readonly string[];
}

type TargetDescription =
  | { url: string; headerNames: string[]; auth?: AuthDescription }
  | (Omit<Command, 'env'> & { envNames: string[] });

/** The target as members and the audit log see it: names, and no values. */
export function describeTarget(target: Target): TargetDescription {
  if (isCommand(target)) {
    const secrets = secretsOf(target);
    const args = target.args.map((argument) => redactText(secrets.fromText(argument)));
    return {
      command: target.command,
      args,
      envNames: Object.keys(target.env),
      sandbox: target.sandbox,
    };
  }
  return {
    url: masked(target.url),
    headerNames: Object.keys(target.headers),
    ...(target.auth && { auth: describeAuth(target.auth) }),
  };
}

function describeAuth({
  settings,
  provider,
  client,
  scopes,
  resource,
}: UpstreamAuth): AuthDescription {
  const { issuer, authorizationEndpoint, tokenEndpoint, revocationEndpoint } = provider;
  return {
    type: settings.type,
    ...{ issuer, authorizationEndpoint, tokenEndpoint, revocationEndpoint },
    clientId: client.id,
    hasClientSecret: client.secret !== undefined,
    scopes,
    // By default it is the server's URL, whose path may hold a key.
    resource: settings.resource ?? (resource && masked(resource)),
    audience: settings.audience,
    parameterNames: Object.keys(settings.parameters ?? {}),
  };
}

function masked(url: string): string {
  const { origin, pathname, search } = new URL(url);
  const path = pathname
    .split('/')
    .map((segment) => (KEY_IN_PATH.test(segment) ? REDACTED : segment));
  const query = queryOf(search).map(([name]) => (name ? `${name}=${REDACTED}` : REDACTED));
  return origin + path.join('/') + (query.length > 0 ? `?${query.join('&')}` : '');
}
