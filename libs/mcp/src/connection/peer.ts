import { clip, isObject, type RawObject } from '#libs/base/json';
import { Abort, InFlightMap, type Signal } from '#libs/base/hot-path';
import { describeError } from '#libs/platform/log';
import { ServerFailure } from '../failure.js';
import {
  notificationText,
  requestText,
  resultText,
  RPC_ERROR,
  type Message,
  type Notification,
  type Request,
  type Response,
} from '../protocol/message.js';
import { BrokenAnswers } from './broken-answers.js';
import type { Reader } from './read-from-server.js';
import { PendingReads } from './pending-reads.js';
import { intendedAnswer, splitRunOn } from '../transports/stray-text.js';
import type { OpenTransport, Outgoing, Transport } from '../transports/transport.js';
import { META, type Era } from '../protocol/versions.js';

/** The way back to the server that sent a message. */
export interface Origin {
  /** Never rejects: a failure leaves nothing to do. */
  post(text: string): Promise<void>;
}

/** Takes what a server sends beside answers. Reading from the server pauses until it resolves. */
export type Incoming = (message: Notification | Request, origin: Origin) => Promise<void>;

export interface RequestOptions extends Pick<Outgoing, 'repeatable' | 'headers'> {
  /** How long the server may stay silent about the request. Without it, the request is a standing one. */
  readonly timeoutMs?: number;
  /** Aborting tells the server to cancel, and rejects with the signal's reason. */
  readonly signal?: Signal;
  readonly related?: Incoming;
  /** For a request that may become a task, whose progress goes on after its answer. */
  readonly progressUntil?: Signal;
}

export interface PeerOptions {
  readonly era: Era;
  readonly open: OpenTransport;
  readonly read: Reader;
  readonly unrelated: Incoming;
  readonly onLost: (failure?: ServerFailure) => void;
}

interface Pending {
  readonly id: string;
  readonly related: Incoming | undefined;
  /** The client's own, as JSON text. On the wire it is the request's id, which is unique. */
  readonly progressToken: string | undefined;
  readonly timer: NodeJS.Timeout | undefined;
  readonly answer: (response: Response) => void;
  readonly abandon: (error: unknown) => void;
  /** Set while its progress waits for a slow client, when the silence is not the server's. */
  stalled?: boolean;
  /** Set once its time is up, until progress that was still being read shows otherwise. */
  overdue?: boolean;
  /** Set while it waits to be sent, as for a connector to accept it. */
  isUnsent?: boolean;
}

const DELIVERY_TIMEOUT_MS = 10_000;
const LINGER_MS = 1000;
/** Request ids count from 1, and the first is the handshake. */
const HANDSHAKE_ID = '1';
const NO_LONGER_WANTED = new Error('the reply is no longer wanted');

/** JSON-RPC over one transport. It numbers requests itself, so clients' ids cannot collide. */
export class Peer implements Origin {
  readonly transport: Transport;
  private readonly pending = new InFlightMap<Pending>();
  private readonly reading = new PendingReads();
  private readonly broken = new BrokenAnswers(this.pending, this.reading);
  private readonly lasting = new Map<string, Pick<Pending, 'related' | 'progressToken'>>();
  private strayLines = 0;
  private nextId = 0;
  private retired = false;
  private closing: Promise<void> | undefined;

  constructor(private readonly options: PeerOptions) {
    this.transport = options.open({
      receive: (text) => this.receiveShared(text),
      skipped: (head, tail, failure) => this.receiveSkipped(head, tail, failure),
      lost: (failure) => this.lose(failure),
    });
  }

  get isClosed(): boolean {
    return this.closing !== undefined;
  }

  private get isIdle(): boolean {
    return ![...this.pending].some(({ timer }) => timer);
  }

  request(method: string, params: RawObject, options: RequestOptions): Promise<Response> {
    const { signal, timeoutMs, repeatable, headers, related, progressUntil } = options;
    const id = String(++this.nextId);
    const meta = params.object('_meta');
    const progressToken = meta.get('progressToken');
    const sent = progressToken ? params.with({ _meta: meta.with({ progressToken: id }) }) : params;

    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw signal.reason;
      if (this.closing) throw new ServerFailure('session_lost', 'the connection to it was closed');
      const exchange = new Abort();
      let lingering: NodeJS.Timeout | undefined;
      const settle = (): boolean => {
        signal?.removeEventListener('abort', onAbort);
        return this.forget(id);
      };
      const answer = (response: Response): void => {
        if (!settle()) return;
        this.broken.answered(id);
        // A reply that ends by itself keeps its socket for the next request.
        if (!this.transport.sharesChannel)
          lingering = setTimeout(() => exchange.abort(NO_LONGER_WANTED), LINGER_MS).unref();
        resolve(response);
      };
      const abandon = (error: unknown): void => {
        if (!settle()) return;
        exchange.abort(NO_LONGER_WANTED);
        reject(error instanceof Error ? error : new Error(String(error)));
      };
      const cancel = (error: unknown): void => {
        this.announceCancellation(id, error);
        abandon(error);
      };
      const onAbort = (): void => cancel(signal?.reason);
      const { strayLines } = this;
      const giveUp = (ms: number): void => {
        request.overdue = true;
        const noise = this.strayLines > strayLines ? ', and sent text that is not JSON-RPC' : '';
        this.reading.after(() => {
          if (this.pending.get(id)?.overdue && !request.stalled)
            cancel(
              new ServerFailure(
                'outcome_unknown',
                `it did not answer within ${ms / 1000} s${noise}`,
              ),
            );
        });
      };
      const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs, timeoutMs);
      const request: Pending = { id, related, progressToken, timer, answer, abandon };
      signal?.addEventListener('abort', onAbort);
      this.pending.add(request, id);
      if (progressToken && progressUntil?.aborted === false) {
        this.lasting.set(id, { related, progressToken });
        progressUntil.addEventListener('abort', () => this.lasting.delete(id));
      }

      const reply = {
        receive: (text: string) => this.receive(text, id),
        isAnswered: () => !this.pending.get(id),
      };
      void this.transport
        .send({
          text: requestText(id, method, sent),
          repeatable,
          headers,
          signal: exchange,
          noteUnsent: (isUnsent) => (request.isUnsent = isUnsent),
          reply,
        })
        .catch(abandon)
        .finally(() => clearTimeout(lingering));
    });
  }

  /** Sends a notification or an answer. */
  send(text: string): Promise<void> {
    return this.transport.send({
      text,
      repeatable: false,
      signal: AbortSignal.timeout(DELIVERY_TIMEOUT_MS),
    });
  }

  post(text: string): Promise<void> {
    return this.send(text).catch(() => undefined);
  }

  /** Closes once the requests under way have ended. */
  retire(): void {
    this.retired = true;
    if (this.isIdle) void this.close();
  }

  close(
    failure = new ServerFailure('outcome_unknown', 'the connection to it was closed', {
      ownDoing: true,
    }),
  ): Promise<void> {
    this.closing ??= this.transport.close();
    for (const { abandon, isUnsent } of [...this.pending])
      abandon(isUnsent ? failure.as('not_run') : failure);
    return this.closing;
  }

  private forget(id: string): boolean {
    const request = this.pending.get(id);
    clearTimeout(request?.timer);
    this.broken.clear(id);
    this.pending.delete(id);
    if (this.retired && !this.closing && this.isIdle) void this.close();
    return request !== undefined;
  }

  private lose(failure?: ServerFailure): void {
    if (this.closing) return;
    if (failure) this.reading.after(() => void this.close(failure));
    this.options.onLost(failure);
    this.retire();
  }

  private announceCancellation(id: string, reason: unknown): void {
    // Where a stateless request has its own stream, closing that is the cancellation.
    if (id === HANDSHAKE_ID || (this.options.era === 'stateless' && !this.transport.sharesChannel))
      return;
    const notice = `{"requestId":${id},"reason":${JSON.stringify(describeError(reason))}}`;
    void this.post(notificationText('notifications/cancelled', notice));
  }

  /** Many servers log to their output, so text that is no message fails only a request that it was meant to answer. */
  private async receiveShared(text: string): Promise<void> {
    try {
      await this.receive(text);
    } catch (error) {
      if (!this.transport.sharesChannel || !(error instanceof ServerFailure)) return;
      const split = splitRunOn(text);
      if (split) {
        this.transport.log?.(split.before);
        return this.receiveShared(split.message);
      }
      this.strayLines++;
      this.transport.log?.(text);
      this.failIfAnswer(text, error);
    }
  }

  private receiveSkipped(head: string, tail: string, failure: ServerFailure): void {
    this.transport.log?.(undefined);
    this.failIfAnswer(`${head}${tail}`, failure, true);
  }

  private failIfAnswer(text: string, failure: ServerFailure, isAbridged = false): void {
    const answer = intendedAnswer(text, isAbridged);
    if (answer?.id !== undefined) return this.broken.assignTo(answer.id, failure);
    if (!answer) return;
    const waiting = [...this.pending].filter(({ id, timer }) => timer && id !== HANDSHAKE_ID);
    this.broken.assignToOneOf(
      waiting.map(({ id }) => id),
      failure,
    );
  }

  private async receive(text: string, replyTo?: string): Promise<void> {
    const dispatchAll = async (messages: Message[]): Promise<void> => {
      for (const message of messages) await this.dispatch(message, replyTo);
    };
    const read = this.options.read(text);
    await (read instanceof Promise
      ? this.reading.track(read.then(dispatchAll))
      : dispatchAll(read));
  }

  private async dispatch(message: Message, replyTo: string | undefined): Promise<void> {
    if (message.kind === 'response') {
      // Some servers answer a notification that they do not know.
      const isForNotice = replyTo === undefined && message.error?.code === RPC_ERROR.methodNotFound;
      if (message.error && message.id === 'null' && !isForNotice) {
        throw new ServerFailure(
          'outcome_unknown',
          `it could not read a request: ${clip(String(message.error.message))}`,
        );
      }
      const request = this.pending.get(message.id);
      // On a request's own stream, no better answer is to be expected.
      if (!request && replyTo !== undefined && this.pending.get(replyTo))
        throw new ServerFailure('outcome_unknown', 'it answered with a wrong id');
      request?.answer(message);
    } else if (message.kind === 'request' && message.method === 'ping') {
      // Awaited, so that a server cannot make Gatehouse open more requests than it answers.
      await this.post(resultText(message.id, '{}'));
    } else if (message.kind === 'notification' && message.method === 'notifications/progress') {
      await this.receiveProgress(message);
    } else {
      await (this.relatedTo(message, replyTo) ?? this.options.unrelated)(message, this);
    }
  }

  private relatedTo(
    { kind, method, params }: Notification | Request,
    replyTo: string | undefined,
  ): Incoming | undefined {
    const subscription = isObject(params._meta) ? params._meta[META.subscriptionId] : undefined;
    const id = replyTo ?? JSON.stringify(subscription);
    if (id !== undefined) return this.pending.get(id)?.related;
    // Nothing ties these to a request, but they most likely come of the newest.
    if (kind !== 'request' && method !== 'notifications/message') return undefined;
    return [...this.pending].findLast(({ related, timer }) => related && timer)?.related;
  }

  private async receiveProgress(message: Notification): Promise<void> {
    const id = String(message.params.progressToken);
    const request = this.pending.get(id);
    const { progressToken, related } = request ?? this.lasting.get(id) ?? {};
    if (!progressToken) return;
    const params = message.raw.object('params').with({ progressToken });
    const shown = { ...message, raw: message.raw.with({ params }) };
    if (!request) return related?.(shown, this);
    this.broken.clear(id);
    request.stalled = true;
    try {
      await related?.(shown, this);
    } finally {
      request.stalled = false;
      request.overdue = false;
      if (this.pending.get(id)) request.timer?.refresh();
    }
  }
}
