import { REDACTED, redactText } from '#libs/detectors';
import type { Command } from '#libs/mcp/sandbox';
import type { UpstreamAuth } from '#libs/upstreams/accounts';
import type { TlsFacts } from './certificates.js';
import { KEY_IN_PATH, queryOf, secretsOf } from './secrets.js';
import { isCommand, type Target } from './target.js';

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
  | {
      url: string;
      headerNames: string[];
      auth?: AuthDescription;
      connector?: string;
      tls?: TlsFacts;
    }
  | (Omit<Command, 'env' | 'package'> & {
      package?: { name: string; version: string };
      envNames: string[];
    });

/** The target as members and the audit log see it: names, and no values. */
export function describeTarget(target: Target): TargetDescription {
  if (isCommand(target)) {
    const secrets = secretsOf(target);
    const args = target.args.map((argument) => redactText(secrets.fromText(argument)));
    return {
      command: target.command,
      args,
      package: target.package && { name: target.package.name, version: target.package.version },
      envNames: Object.keys(target.env),
      sandbox: { ...target.sandbox, home: target.sandbox.home ?? 'caller' },
    };
  }
  return {
    url: masked(target.url),
    headerNames: Object.keys(target.headers),
    ...(target.connector && { connector: target.connector }),
    ...(target.tls && { tls: target.tls.facts }),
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
