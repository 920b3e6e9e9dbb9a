import { Agent } from 'node:http';
import { Agent as SecureAgent, type AgentOptions } from 'node:https';
import type { Socket } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import type { OutboundProxies } from '#libs/platform/config';
import { openTrusted } from './open-socket.js';
import { endpointOf } from './route.js';

/**
 * For libraries on Node's own HTTP client, and hosts that no tenant chose. It serves every URL with
 * this one's protocol: http, https, ws or wss.
 */
export function nodeAgent(
  { protocol }: Pick<URL, 'protocol'>,
  proxies: OutboundProxies | undefined,
  options: AgentOptions = {},
): Agent {
  const secure = protocol === 'https:' || protocol === 'wss:';
  const agent = new (secure ? SecureAgent : Agent)({ keepAlive: true, ...options });
  if (!proxies) return agent;
  return Object.assign(agent, {
    createConnection(wanted: ConnectionOptions, done: (error: unknown, socket?: Socket) => void) {
      const to = endpointOf({ protocol, hostname: wanted.host ?? '', port: String(wanted.port) });
      openTrusted(to, proxies)
        .then((socket) =>
          secure ? connectTls({ ...wanted, socket, rejectUnauthorized: true }) : socket,
        )
        .then((socket) => done(null, socket), done);
    },
  });
}
