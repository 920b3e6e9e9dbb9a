import type { IncomingMessage } from 'node:http';
import type { Config } from '#libs/platform/config';
import { clientAddress } from '#libs/platform/inbound';

const addresses = new WeakMap<IncomingMessage, string>();

/** On arrival, since a socket that has closed no longer tells its peer. */
export function noteRemoteAddress(request: IncomingMessage, { trustedProxies }: Config): void {
  addresses.set(request, clientAddress(request, trustedProxies));
}

export const remoteAddressOf = (request: IncomingMessage): string => addresses.get(request) ?? '';
