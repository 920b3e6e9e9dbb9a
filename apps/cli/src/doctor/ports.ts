import { once } from 'node:events';
import { createServer } from 'node:net';
import type { Settings } from '#libs/platform/config';
import { isObject } from '#libs/base/json';
import { failed, ok, type Finding } from './finding.js';

const VARIABLES = { api: 'GATEHOUSE_API_PORT', proxy: 'GATEHOUSE_PROXY_PORT' } as const;
const ANSWER_WITHIN_MS = 8000;

export async function checkPort(app: 'api' | 'proxy', settings: Settings): Promise<Finding[]> {
  const { host, apiPort, proxyPort } = settings;
  const [check, port] = [`${app} port`, app === 'api' ? apiPort : proxyPort];
  const another = `set ${VARIABLES[app]} to a free port.`;
  if (app === 'proxy' && apiPort === proxyPort)
    return [failed(check, `The API has port ${port} too.`, `To run both here, ${another}`)];

  const refusal = await tryToListen(host, port);
  if (!refusal) return [ok(check, `Port ${port} is free on ${host}.`)];
  if (refusal !== 'EADDRINUSE') {
    const fix = `Set GATEHOUSE_HOST to an address of this machine, and ${another}`;
    return [failed(check, `Cannot listen on port ${port} of ${host} (${refusal}).`, fix)];
  }
  switch (await readinessAt(host, port)) {
    case 'ready':
      return [ok(check, `A Gatehouse is ready on port ${port}.`)];
    case 'unready':
      return [
        failed(
          check,
          `The Gatehouse on port ${port} is not ready.`,
          'Its database or Redis is down, or takes no writes. Its log says which.',
        ),
      ];
    case undefined:
      return [failed(check, `Another program has port ${port}.`, `Stop it, or ${another}`)];
  }
}

async function tryToListen(host: string, port: number): Promise<string | undefined> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), 'listening');
    await once(server.close(), 'close');
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code ?? 'unknown cause';
  }
}

async function readinessAt(host: string, port: number): Promise<'ready' | 'unready' | undefined> {
  const address = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  try {
    const response = await fetch(
      `http://${address.includes(':') ? `[${address}]` : address}:${port}/readyz`,
      { redirect: 'manual', signal: AbortSignal.timeout(ANSWER_WITHIN_MS) },
    );
    const body: unknown = await response.json();
    if (!isObject(body)) return undefined;
    if (response.ok && body.status === 'ok') return 'ready';
    return body.status === 'unavailable' || body.code === 'database_unavailable'
      ? 'unready'
      : undefined;
  } catch {
    return undefined;
  }
}
