import { setTimeout as sleep } from 'node:timers/promises';
import type { Egress, Inbound, Outbound } from '#libs/platform/egress';
import { extend, type Signal } from '#libs/base/hot-path';
import { ServerFailure } from '../failure.js';
import { Credentials, type HttpTarget } from './credentials.js';
import {
  asFailure,
  decodedBody,
  discard,
  isEventStream,
  mediaTypeOf,
  readText,
  statusFailure,
} from './http-body.js';
import { certificateFailure, forgottenSession, readRejection, type Probe } from './rejection.js';
import type { MemoryLimits } from './memory-limits.js';
import { scopeFailure } from './scope-challenge.js';
import { readEvents, type StreamPosition } from './sse.js';
import type { Outgoing, Receive, Transport, TransportEvents } from './transport.js';

type ResponseHandler = NonNullable<Outgoing['reply']>;

const EVENT_STREAM = 'text/event-stream';
const POST_HEADERS = {
  'content-type': 'application/json',
  accept: `application/json, ${EVENT_STREAM}`,
};
/** Some servers hold back a stream's headers until its first event. */
const LISTEN_TIMEOUT_MS = 200;
const MAX_RETRY_MS = 30_000;

/** Streamable HTTP, for one session with one server. */
export class HttpTransport implements Transport {
  readonly sharesChannel = false;
  private readonly credentials: Credentials;
  private readonly closed = new AbortController();
  private readonly sessionHeaders: Record<string, string> = {};
  private url: URL;

  constructor(
    egress: Egress,
    private readonly target: HttpTarget,
    private readonly limits: MemoryLimits,
    private readonly events: TransportEvents,
  ) {
    this.url = new URL(target.url);
    this.credentials = new Credentials(egress, target);
  }

  agreeOn(protocolVersion: string): void {
    this.sessionHeaders['mcp-protocol-version'] = protocolVersion;
  }

  async send({ text, repeatable, signal, reply, headers: mirrored }: Outgoing): Promise<void> {
    try {
      const headers = extend(mirrored ?? {}, POST_HEADERS);
      const response = await this.request('POST', headers, {
        body: text,
        signal,
        followRedirects: repeatable,
      });
      if (response.statusCode >= 300) return await this.handleRejection(response, reply);
      this.joinSession(response, mirrored === undefined);
      if (reply) await this.readAnswer(response, reply, signal);
      else discard(response);
    } catch (error) {
      throw asFailure(error);
    }
  }

  async listen(): Promise<void> {
    await new Promise<void>((opened) => {
      setTimeout(opened, LISTEN_TIMEOUT_MS).unref();
      void this.keepListening(opened).finally(opened);
    });
  }

  async close(): Promise<void> {
    if (this.closed.signal.aborted) return;
    this.closed.abort();
    if (!this.hasSession) return;
    const options = { signal: AbortSignal.timeout(1000), followRedirects: false };
    await this.request('DELETE', {}, options).then(discard, () => undefined);
  }

  get hasSession(): boolean {
    return 'mcp-session-id' in this.sessionHeaders;
  }

  /** The handshake of a session is over, whether or not the server gave it an id. */
  private get isInitialized(): boolean {
    return 'mcp-protocol-version' in this.sessionHeaders;
  }

  private request(
    method: Outbound['method'],
    headers: Outbound['headers'],
    { body, signal, followRedirects }: Pick<Outbound, 'body' | 'signal' | 'followRedirects'>,
  ): Promise<Inbound> {
    const { url, credentials } = this;
    const all = { 'accept-encoding': 'identity', ...this.sessionHeaders, ...headers };
    const request = { url, method, headers: all, body, signal, followRedirects };
    return method === 'DELETE' ? credentials.sendAsBefore(request) : credentials.send(request);
  }

  /** The handshake settles the address and the session, so that no call has to follow a redirect. */
  private joinSession({ headers, url }: Inbound, hasSessions: boolean): void {
    if (this.isInitialized) return;
    this.url = url;
    const session = headers['mcp-session-id'];
    if (hasSessions && typeof session === 'string') this.sessionHeaders['mcp-session-id'] = session;
  }

  private async handleRejection(
    response: Inbound,
    reply: ResponseHandler | undefined,
  ): Promise<void> {
    const rejection = await readRejection(response, this.limits);
    const refusal =
      scopeFailure(response, this.target) ?? certificateFailure(rejection, this.target.tls?.cert);
    if (refusal) throw refusal;
    const { status, text } = rejection;
    const forgotten =
      reply &&
      this.isInitialized &&
      (await forgottenSession(rejection, this.probe, this.limits, this.hasSession));
    if (forgotten) {
      this.events.lost();
      throw forgotten;
    }
    const failure = statusFailure(status);
    // The status may come with a JSON-RPC error for this very request, which is the answer.
    if (failure.kind === 'outcome_unknown' && mediaTypeOf(response) === 'application/json')
      await reply?.receive(text).catch(() => undefined);
    if (reply?.isAnswered()) return;
    // The server may have moved, or changed its dialect.
    if (status <= 400 || status === 404) this.events.lost();
    throw failure;
  }

  private readonly probe: Probe = (body, signal) =>
    this.request('POST', POST_HEADERS, { body, signal, followRedirects: false });

  private async readAnswer(
    response: Inbound,
    reply: ResponseHandler,
    signal: Signal,
  ): Promise<void> {
    const type = mediaTypeOf(response);
    if (type === EVENT_STREAM) await this.readAnswerStream(response, reply, signal);
    else if (type === 'application/json')
      await reply.receive(await readText(response, this.limits));
    else discard(response);

    if (reply.isAnswered()) return;
    const isMcp = type === EVENT_STREAM || type === 'application/json';
    const cause = isMcp
      ? 'it ended its reply without an answer'
      : 'its reply is neither JSON nor an event stream';
    throw new ServerFailure('outcome_unknown', cause);
  }

  /** A long request's stream may be closed by the server or cut on the way, and is then resumed. */
  private async readAnswerStream(
    first: Inbound,
    reply: ResponseHandler,
    signal: Signal,
  ): Promise<void> {
    const position: StreamPosition = {};
    for (let response = first; ;) {
      let broken: ServerFailure | undefined;
      try {
        await this.readStream(response, position, reply.receive);
      } catch (error) {
        // A bad message would only be replayed.
        if (error instanceof ServerFailure || !position.lastEventId) throw error;
        broken = asFailure(error);
      }
      if (reply.isAnswered() || !position.lastEventId) return;

      await sleep(Math.min(position.retryMs ?? 100, MAX_RETRY_MS), undefined, { ref: false });
      if (signal.aborted) return;
      // The request was sent, so a failure to resume says nothing about whether it ran.
      const resumed = await this.openStream(position, signal).catch(() => undefined);
      if (!resumed || !isEventStream(resumed)) {
        if (resumed) discard(resumed);
        if (broken) throw broken;
        return;
      }
      response = resumed;
    }
  }

  private async readStream(
    response: Inbound,
    position: StreamPosition,
    receive: Receive,
  ): Promise<void> {
    for await (const { event = 'message', data } of readEvents(
      decodedBody(response),
      this.limits,
      position,
    )) {
      if (event === 'message') await receive(data);
    }
  }

  private openStream({ lastEventId }: StreamPosition, signal: Signal): Promise<Inbound> {
    const headers = { accept: EVENT_STREAM, ...(lastEventId && { 'last-event-id': lastEventId }) };
    return this.request('GET', headers, { signal, followRedirects: true });
  }

  private async keepListening(opened: () => void): Promise<void> {
    const { signal } = this.closed;
    const position: StreamPosition = {};
    let wasOpen = false;
    for (let failures = 0; !signal.aborted; failures++) {
      const started = Date.now();
      try {
        const response = await this.openStream(position, signal);
        const status = response.statusCode;
        opened();
        if (isEventStream(response)) {
          wasOpen = true;
          await this.readStream(response, position, this.events.receive);
        } else {
          discard(response);
          if (wasOpen && this.hasSession && (status === 404 || status === 400))
            return this.events.lost();
          // The stream is optional, and this server has none.
          if (!wasOpen && status < 500) return;
        }
      } catch {
        opened();
      }
      if (Date.now() - started > MAX_RETRY_MS) failures = 0;
      const delay = Math.min(Math.max(position.retryMs ?? 0, 100 * 2 ** failures), MAX_RETRY_MS);
      await sleep(delay, undefined, { signal, ref: false }).catch(() => undefined);
    }
  }
}
