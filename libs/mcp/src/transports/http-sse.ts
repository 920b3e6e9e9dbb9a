import type { Egress, Inbound } from '#libs/platform/egress';
import type { Signal } from '#libs/base/hot-path';
import { ServerFailure } from '../failure.js';
import { Credentials, type HttpTarget } from './credentials.js';
import { asFailure, decodedBody, discard, isEventStream, statusFailure } from './http-body.js';
import { certificateFailure, forgottenSession, readRejection } from './rejection.js';
import type { MemoryLimits } from './memory-limits.js';
import { scopeFailure } from './scope-challenge.js';
import { SkippedMessage } from './skipped-message.js';
import { readSharedEvents } from './sse.js';
import type { Outgoing, Transport, TransportEvents } from './transport.js';

/** The transport of 2024-11-05: one long GET for all that the server says, and a POST for each message to it. */
export class HttpSseTransport implements Transport {
  readonly sharesChannel = true;
  readonly hasSession = true;
  private readonly credentials: Credentials;
  private readonly closed = new AbortController();
  private readonly endpoint: Promise<URL>;

  constructor(
    egress: Egress,
    private readonly target: HttpTarget,
    private readonly limits: MemoryLimits,
    private readonly events: TransportEvents,
  ) {
    const url = new URL(target.url);
    this.credentials = new Credentials(egress, target);
    this.endpoint = new Promise((resolve, reject) => {
      void this.read(url, resolve)
        .then(() => new ServerFailure('outcome_unknown', 'it closed its event stream'), asFailure)
        .then((failure) => {
          reject(failure);
          // Whatever ended the stream, the requests that were sent may have run.
          events.lost(failure.as('outcome_unknown'));
        });
    });
    this.endpoint.catch(() => undefined);
  }

  async send({ text, signal, noteUnsent }: Outgoing): Promise<void> {
    noteUnsent?.(true);
    const response = await this.post(text, signal, noteUnsent);
    const status = response.statusCode;
    if (status < 300) return discard(response);
    const rejection = await readRejection(response, this.limits);
    const refusal =
      scopeFailure(response, this.target) ?? certificateFailure(rejection, this.target.tls?.cert);
    if (refusal) throw refusal;
    const forgotten = await forgottenSession(rejection, this.post, this.limits, true);
    if (forgotten || status === 404 || status === 400) this.events.lost();
    throw forgotten ?? statusFailure(status);
  }

  close(): Promise<void> {
    this.closed.abort();
    return Promise.resolve();
  }

  private readonly post = async (
    body: string,
    signal: Signal,
    noteUnsent?: Outgoing['noteUnsent'],
  ): Promise<Inbound> => {
    const headers = { 'content-type': 'application/json' };
    const url = await this.endpoint;
    return this.credentials
      .send({ url, method: 'POST', headers, body, signal, noteUnsent, followRedirects: false })
      .catch((error: unknown) => Promise.reject(asFailure(error)));
  };

  private async read(url: URL, announce: (endpoint: URL) => void): Promise<void> {
    const { credentials, closed } = this;
    const headers = { accept: 'text/event-stream', 'accept-encoding': 'identity' };
    const response = await credentials.send({
      url,
      method: 'GET',
      headers,
      signal: closed.signal,
      followRedirects: true,
    });
    if (response.statusCode === 400) {
      const rejection = await readRejection(response, this.limits);
      throw certificateFailure(rejection, this.target.tls?.cert) ?? statusFailure(400);
    }
    if (!isEventStream(response)) {
      discard(response);
      throw scopeFailure(response, this.target) ?? statusFailure(response.statusCode);
    }
    for await (const { event = 'message', data } of readSharedEvents(
      decodedBody(response),
      this.limits,
      (failure) => new SkippedMessage(failure, this.events),
    )) {
      if (event === 'message') await this.events.receive(data);
      if (event !== 'endpoint') continue;
      const endpoint = URL.parse(data, response.url.href);
      if (endpoint?.origin !== response.url.origin)
        throw new ServerFailure('not_run', 'it named an endpoint on another origin');
      announce(endpoint);
    }
  }
}
