import { describeError } from '#libs/platform/log';
import { notificationText, type Request, type Response } from '#libs/mcp';
import type { Endpoint, Headers, HttpResponse } from './endpoint.js';
import { keepListening } from './listen.js';
import type { Relayed } from './messages.js';
import { discard, expectAccepted, readAnswer, type Deliver } from './responses.js';
import { warn } from './stdio.js';

const SESSION_ID = 'mcp-session-id';
const INITIALIZED = 'notifications/initialized';
const DELETE_WITHIN_MS = 1500;

/** The session of the versions up to 2025-11-25. The client sees one, however often it is lost. */
export class Session {
  /** Replaced as a whole, so that its identity tells one session from the next. */
  private headers: Headers = {};
  private initializeRequest: Relayed<Request> | undefined;
  /** The requests whose effect lasts as long as a session: the log level and subscriptions. */
  private readonly settings = new Map<string, Relayed<Request>>();
  /** Messages wait for this, as stdio has an order and separate HTTP requests have none. */
  private handshake: Promise<unknown> = Promise.resolve();
  private renewal: Promise<void> | undefined;
  private listening: AbortController | undefined;
  private readonly closed = new AbortController();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly deliver: Deliver,
  ) {}

  async request(request: Relayed<Request>, signal: AbortSignal): Promise<Relayed<Response>> {
    if (request.method === 'initialize') return this.inTurn(() => this.initialize(request, signal));
    await this.handshake;
    const answer = await readAnswer(await this.post(request.text, signal), request, this.deliver);
    if (answer.result) this.remember(request);
    return answer;
  }

  async tell(message: Relayed): Promise<void> {
    const { signal } = this.closed;
    if (message.kind === 'response') return this.tellOnce(message.text, this.headers);
    if (message.method === INITIALIZED) {
      return this.inTurn(async () => {
        await expectAccepted(await this.post(message.text, signal));
        this.listen();
      });
    }
    await this.handshake;
    if (message.method === 'notifications/cancelled')
      return this.tellOnce(message.text, this.headers);
    await expectAccepted(await this.post(message.text, signal));
  }

  async close(): Promise<void> {
    this.closed.abort();
    this.listening?.abort();
    await this.end(this.headers);
  }

  private inTurn<T>(step: () => Promise<T>): Promise<T> {
    const done = this.handshake.then(step);
    this.handshake = done.catch(() => undefined);
    return done;
  }

  /** For what would mean nothing in another session. */
  private async tellOnce(text: string, headers: Headers): Promise<void> {
    await expectAccepted(await this.endpoint.post(text, headers, this.closed.signal));
  }

  /** A 404 for the session proves that the message did not run, so it alone allows a repeat. */
  private async post(text: string, signal: AbortSignal): Promise<HttpResponse> {
    const { headers } = this;
    const response = await this.endpoint.post(text, headers, signal);
    if (response.statusCode !== 404 || !(SESSION_ID in headers)) return response;
    discard(response);
    await this.renew(headers);
    return this.endpoint.post(text, this.headers, signal);
  }

  private async initialize(
    request: Relayed<Request>,
    signal: AbortSignal,
  ): Promise<Relayed<Response>> {
    const { answer, headers } = await this.greet(request, signal);
    if (!answer.result) return answer;
    this.listening?.abort();
    void this.end(this.headers);
    this.settings.clear();
    this.initializeRequest = request;
    this.headers = headers;
    return answer;
  }

  private async greet(
    request: Relayed<Request>,
    signal: AbortSignal,
  ): Promise<{ answer: Relayed<Response>; headers: Headers }> {
    const response = await this.endpoint.post(request.text, {}, signal);
    const answer = await readAnswer(response, request, this.deliver);
    const id = response.headers[SESSION_ID];
    const version = answer.result?.protocolVersion;
    const headers = {
      ...(typeof id === 'string' && { [SESSION_ID]: id }),
      ...(typeof version === 'string' && { 'mcp-protocol-version': version }),
    };
    return { answer, headers };
  }

  /** All who find the same session lost share one handshake. */
  private async renew(lost: Headers): Promise<void> {
    if (this.headers === lost && this.initializeRequest)
      this.renewal ??= this.replay(this.initializeRequest).finally(
        () => (this.renewal = undefined),
      );
    await this.renewal;
  }

  private async replay(initializeRequest: Relayed<Request>): Promise<void> {
    const { signal } = this.closed;
    const { answer, headers } = await this.greet(initializeRequest, signal);
    if (answer.error)
      throw new Error(
        `the session ended, and a new one was refused (${String(answer.error.message)})`,
      );
    await this.tellOnce(notificationText(INITIALIZED), headers);
    for (const setting of this.settings.values()) {
      try {
        const response = await this.endpoint.post(setting.text, headers, signal);
        const { error } = await readAnswer(response, setting, this.deliver);
        if (error) throw new Error(String(error.message));
      } catch (error) {
        warn(`${setting.method} was not restored in the new session: ${describeError(error)}`);
      }
    }
    this.headers = headers;
    this.listen();
  }

  private remember(request: Relayed<Request>): void {
    const { method, params } = request;
    const subscription = `resource ${String(params.uri)}`;
    if (method === 'logging/setLevel') this.settings.set(method, request);
    if (method === 'resources/subscribe') this.settings.set(subscription, request);
    if (method === 'resources/unsubscribe') this.settings.delete(subscription);
  }

  private listen(): void {
    this.listening?.abort();
    if (this.closed.signal.aborted) return;
    const { endpoint, headers, deliver } = this;
    const { signal } = (this.listening = new AbortController());
    const lost = async (): Promise<void> =>
      SESSION_ID in headers ? this.renew(headers) : undefined;
    void keepListening(endpoint, headers, { deliver, lost, signal });
  }

  /** A session that cannot be ended now expires by itself. */
  private async end(headers: Headers): Promise<void> {
    if (!(SESSION_ID in headers)) return;
    await this.endpoint
      .send('DELETE', headers, AbortSignal.timeout(DELETE_WITHIN_MS))
      .then(discard, () => undefined);
  }
}
