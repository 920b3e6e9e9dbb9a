import { IncomingMessage } from 'node:http';

/** A tenant's proxy URL. */
const SOCKET_PATH = /^\/t\/([a-z\d-]{1,63})\/mcp\/?$/;

export const slugOf = ({ url = '' }: IncomingMessage): string | undefined =>
  SOCKET_PATH.exec(url)?.[1];

/**
 * Once a server takes upgrades, Node hands it every request that offers one, and Java's client offers
 * HTTP/2 with each call. With this class, all but a connector's stay ordinary requests.
 */
export class ProxyRequest extends IncomingMessage {
  declare private offersUpgrade: boolean;

  get upgrade(): boolean {
    if (!this.offersUpgrade) return false;
    if (this.method === 'CONNECT') return true;
    const isWebSocket = this.method === 'GET' && /^websocket$/i.test(this.headers.upgrade ?? '');
    return isWebSocket && slugOf(this) !== undefined;
  }

  set upgrade(offered: boolean) {
    this.offersUpgrade = offered;
  }
}
