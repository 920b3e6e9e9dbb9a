import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { visible } from '#libs/base/text';
import { isLoopback, readProxies, requireUsableProxies, VERSION } from '#libs/platform/config';
import { agentOver, directConnect, nodeAgent, TlsPools, tlsFailureOf } from '#libs/platform/egress';
import { describeError } from '#libs/platform/log';
import { certificateCache, serveHttp, type HttpService } from '#libs/tunnel/http';
import { readArguments, readToken } from './settings.js';
import { Uplink } from './uplink.js';

/** Under the 30 s that Kubernetes gives a pod. */
const DRAIN_MS = 25_000;

const say = (text: string): void => console.log(visible(text));

/** Resolves when a signal has come and the running requests are done. The caller must then exit. */
export async function runConnector(
  proxyUrl: string | undefined,
  allow: readonly string[],
): Promise<void> {
  const { url, origins } = readArguments(proxyUrl, allow);
  const token = readToken(process.env.GATEHOUSE_CONNECTOR_TOKEN);
  const proxies = readProxies(process.env);
  requireUsableProxies(proxies);
  if (url.protocol === 'http:' && !isLoopback(url.hostname))
    console.error("Warning: over http, the token and your servers' credentials are not encrypted.");

  const saidLately = new LRUCache<string, true>({ max: 1000, ttl: 60_000 });
  const sayOnce = (text: string): void => {
    if (saidLately.has(text)) return;
    saidLately.set(text, true);
    say(text);
  };
  const service: HttpService = {
    origins,
    // An outbound proxy is the way to Gatehouse. The servers are on this side of it.
    pools: new TlsPools((startTls) =>
      agentOver((host, port) => directConnect(host, port, {}), startTls),
    ),
    certificates: certificateCache(),
    onRefusal: (origin) => sayOnce(`Declined a request for ${origin}, which is not in --allow.`),
    onError: (origin, error) =>
      sayOnce(
        `A request to ${origin} failed: ${tlsFailureOf(error)?.message ?? describeError(error)}`,
      ),
  };
  const greeting = { instance: randomUUID(), version: VERSION, origins: [...origins] };
  const uplink = new Uplink(
    { url, token, greeting, agent: nodeAgent(url, proxies) },
    (stream, offer) => serveHttp(stream, offer, service),
    say,
  );

  // Later signals are absorbed too: under npm, one Ctrl-C arrives twice.
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  await Promise.race([signalled, uplink.run()]);
  say('Stopping, once the running requests are done.');
  await uplink.stop(DRAIN_MS);
}
