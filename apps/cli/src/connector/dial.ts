import type { Agent, IncomingMessage } from 'node:http';
import readBody from 'raw-body';
import { WebSocket } from 'ws';
import { z } from 'zod';
import { tryParse } from '#libs/base/json';
import { USER_AGENT } from '#libs/platform/config';
import {
  GREETING_HEADER,
  REFUSAL_HEADER,
  SOCKET_OPTIONS,
  WIRE_VERSION,
  type Greeting,
} from '#libs/tunnel/streams';
import { Failure } from '../terminal/exit.js';

export interface Destination {
  readonly url: URL;
  readonly token: string;
  readonly greeting: Greeting;
  readonly agent: Agent;
}

const HANDSHAKE_MS = 15_000;

const Refusal = z.object({
  error: z.object({ message: z.string(), data: z.object({ code: z.string() }) }),
});

/**
 * Rejects with a `Failure` if trying again cannot help. It follows no redirect, so the token goes to
 * one URL only. `use` runs before the socket's first message.
 */
export function dial<Result>(
  { url, token, greeting, agent }: Destination,
  use: (socket: WebSocket) => Result,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(url, WIRE_VERSION, {
      ...SOCKET_OPTIONS,
      agent,
      handshakeTimeout: HANDSHAKE_MS,
      headers: {
        authorization: `Bearer ${token}`,
        'user-agent': USER_AGENT,
        [GREETING_HEADER]: JSON.stringify(greeting),
      },
    });
    socket
      .on('error', reject)
      .once('open', () => resolve(use(socket)))
      .once('unexpected-response', (_request, response) => {
        void explain(response, url)
          .then(reject, reject)
          .finally(() => socket.terminate());
      });
  });
}

async function explain(response: IncomingMessage, url: URL): Promise<Error> {
  const body = await readBody(response, { limit: 4096, encoding: true }).catch(() => '');
  const refusal = Refusal.safeParse(tryParse(body)).data?.error;
  if (!refusal)
    return new Error(`it answered HTTP ${response.statusCode}, and not as a Gatehouse proxy would`);
  if (!response.headers[REFUSAL_HEADER])
    return new Error(
      'the request reached Gatehouse as plain HTTP: a load balancer must pass on the Upgrade header, and the proxy must be a version with connectors',
    );
  if (refusal.data.code === 'unauthenticated')
    return new Failure(
      'credential',
      `Gatehouse refused GATEHOUSE_CONNECTOR_TOKEN. It is wrong, was revoked or replaced, or is not of the tenant at ${url.href}.`,
    );
  return refusal.data.code === 'unsupported_version'
    ? new Failure('failed', refusal.message)
    : new Error(refusal.message.replace(/\.$/, ''));
}
