import { setTimeout as sleep } from 'node:timers/promises';
import { describeError } from '#libs/platform/log';
import type { Notification, Request, Response } from '#libs/mcp';
import type { Endpoint } from './endpoint.js';
import { failureText, idKey, parseMessage, statelessVersion, type Relayed } from './messages.js';
import { Session } from './session.js';
import { Stateless } from './stateless.js';
import { warn, type LineWriter } from './stdio.js';

const BUSY_AT = 128;
const BUSY_PAUSE_MS = 100;

interface Call {
  readonly request: Request;
  readonly stream: AbortController;
  cancelled: boolean;
}

/** Sends each message in its own era, and sees that every request not cancelled gets one answer. */
export class Relay {
  private readonly session: Session;
  private readonly stateless: Stateless;
  private readonly calls = new Map<string, Call>();
  /** The ids of the server's requests that the client has yet to answer. */
  private readonly questions = new Set<string>();
  private readonly underWay = new Set<Promise<void>>();
  private onRoom: (() => void) | undefined;
  private inputEnded = false;

  constructor(
    endpoint: Endpoint,
    private readonly output: LineWriter,
  ) {
    const deliver = (message: Relayed): Promise<void> => this.deliver(message);
    this.session = new Session(endpoint, deliver);
    this.stateless = new Stateless(endpoint, deliver);
  }

  accept(message: Relayed): void {
    const sending = message.kind === 'request' ? this.call(message) : this.tell(message);
    const task = sending
      .catch((error: unknown) =>
        warn(`a ${message.kind} was not delivered: ${describeError(error)}`),
      )
      .finally(() => {
        this.underWay.delete(task);
        this.onRoom?.();
      });
    this.underWay.add(task);
  }

  /** Being busy only slows the input: the calls may all be waiting for a line that is yet to come. */
  async hasRoom(): Promise<void> {
    await this.output.flushed;
    if (this.underWay.size < BUSY_AT) return;
    await Promise.race([
      new Promise<void>((resolve) => (this.onRoom = resolve)),
      sleep(BUSY_PAUSE_MS),
    ]);
  }

  /** Waits for the answers under way, after ending what would otherwise wait for ever. */
  async drain(): Promise<void> {
    this.inputEnded = true;
    for (const call of this.calls.values())
      if (call.request.method === 'subscriptions/listen') this.abandon(call);
    for (const id of this.questions) this.decline(id);
    while (this.underWay.size > 0) await Promise.all(this.underWay);
    await this.output.flushed;
  }

  async close(): Promise<void> {
    for (const call of this.calls.values()) this.abandon(call);
    await this.session.close();
  }

  private async call(request: Relayed<Request>): Promise<void> {
    const key = idKey(request.id);
    const call: Call = { request, stream: new AbortController(), cancelled: false };
    this.calls.set(key, call);

    const version = statelessVersion(request);
    const { signal } = call.stream;
    const answering =
      version === undefined
        ? this.session.request(request, signal)
        : this.stateless.request(request, version, signal);
    const text = await answering.then(
      (answer) => answer.text,
      (error: unknown) => failureText(request.id, describeError(error)),
    );
    if (this.calls.get(key) === call) this.calls.delete(key);
    if (!call.cancelled) await this.output.write(text);
  }

  private async tell(message: Relayed<Notification | Response>): Promise<void> {
    if (message.kind === 'response') {
      this.questions.delete(idKey(message.id));
      return this.session.tell(message);
    }
    if (message.method === 'notifications/cancelled') return this.cancel(message);
    const version = statelessVersion(message);
    return version === undefined
      ? this.session.tell(message)
      : this.stateless.tell(message, version);
  }

  /** In a session, a closed stream is no cancellation. On 2026-07-28 it is the only one. */
  private async cancel(notification: Relayed<Notification>): Promise<void> {
    const call = this.calls.get(cancelledKey(notification));
    if (!call) return;
    call.cancelled = true;
    try {
      if (statelessVersion(call.request) === undefined) await this.session.tell(notification);
    } finally {
      this.abandon(call);
    }
  }

  private abandon(call: Call): void {
    call.cancelled = true;
    call.stream.abort();
  }

  private async deliver(message: Relayed): Promise<void> {
    if (message.kind === 'request') {
      if (this.inputEnded) return this.decline(message.id);
      this.questions.add(idKey(message.id));
    } else if (message.kind === 'notification' && message.method === 'notifications/cancelled') {
      this.questions.delete(cancelledKey(message));
    }
    await this.output.write(message.text);
  }

  private decline(id: string): void {
    this.accept(parseMessage(failureText(id, 'the client has closed its input')));
  }
}

function cancelledKey({ raw }: Notification): string {
  return idKey(raw.object('params').get('requestId') ?? 'null');
}
