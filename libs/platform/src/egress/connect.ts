import { lookup, type LookupAddress, type LookupOptions } from 'node:dns';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { errors } from 'undici';
import { withoutBrackets, type Cidr } from '#libs/platform/config';
import { addressRefusal } from './address.js';

export const CONNECT_TIMEOUT_MS = 5000;
const KEEP_ALIVE_MS = 60_000;

export class EgressRefused extends Error {
  constructor(
    target: string,
    readonly reason: string,
  ) {
    super(`Gatehouse may not connect to ${target}: ${reason}`);
  }
}

export type FindAddresses = (name: string, options: LookupOptions) => Promise<LookupAddress[]>;

export const findAddresses: FindAddresses = (name, options) =>
  new Promise((resolve, reject) => {
    lookup(name, { ...options, all: true }, (error, found) =>
      error ? reject(error) : resolve(found),
    );
  });

/** Judges a host that is written as an address, and so is never looked up. A name passes. */
export function literalRefusal(host: string, allowed: readonly Cidr[]): EgressRefused | undefined {
  const address = withoutBrackets(host);
  const reason = isIP(address) ? addressRefusal(address, allowed) : undefined;
  return reason ? new EgressRefused(address, reason) : undefined;
}

/** Connects without a proxy to a host that a tenant chose. */
export function guardedConnect(
  host: string,
  port: number,
  allowed: readonly Cidr[],
  find: FindAddresses = findAddresses,
): Promise<Socket> {
  const refusal = literalRefusal(host, allowed);
  if (refusal) return Promise.reject(refusal);
  return directConnect(host, port, { lookup: checkedLookup(allowed, find) });
}

interface Connecting {
  readonly lookup?: LookupFunction;
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
}

export function directConnect(
  host: string,
  port: number,
  { timeoutMs = CONNECT_TIMEOUT_MS, ...options }: Connecting,
): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect({
      host: withoutBrackets(host),
      port,
      ...options,
      autoSelectFamily: true,
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: KEEP_ALIVE_MS,
    });
    const giveUp = (): void => {
      const message = `${host}:${port} took no connection within ${timeoutMs / 1000} s`;
      if (socket.connecting) socket.destroy(new errors.ConnectTimeoutError(message));
    };
    // After a busy spell timers run first, so a connection that is ready gets its turn.
    const timer = setTimeout(() => setImmediate(giveUp), timeoutMs);
    socket.on('error', (error) => {
      clearTimeout(timer);
      reject(error);
    });
    socket.once('connect', () => {
      clearTimeout(timer);
      resolve(socket);
    });
  });
}

/** The socket connects to the very addresses that were checked, so DNS cannot change in between. */
function checkedLookup(allowed: readonly Cidr[], find: FindAddresses): LookupFunction {
  return (hostname, options, callback) => {
    const choose = (found: LookupAddress[]): void => {
      const permitted = found.filter(({ address }) => !addressRefusal(address, allowed));
      const [first] = permitted;
      if (!first) {
        callback(
          new EgressRefused(hostname, addressRefusal(found[0]?.address ?? '', allowed) ?? ''),
          [],
        );
      } else if (options.all) {
        callback(null, permitted);
      } else {
        callback(null, first.address, first.family);
      }
    };
    find(hostname, options).then(choose, (error: Error) => callback(error, []));
  };
}
