import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** An HTTP server on loopback. It serves the requests that arrive whole. */
export abstract class LoopbackServer {
  protected readonly http = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    void text(request).then(
      (body) => this.serve(request, body, response),
      () => response.destroy(),
    );
  });

  get origin(): string {
    return `http://127.0.0.1:${(this.http.address() as AddressInfo).port}`;
  }

  async listen(): Promise<this> {
    await once(this.http.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  stop(): void {
    this.http.close().closeAllConnections();
  }

  protected abstract serve(request: IncomingMessage, body: string, response: ServerResponse): void;
}
