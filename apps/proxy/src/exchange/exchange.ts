import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Approval } from '#libs/database';
import type { Overloaded } from '#libs/platform/inbound';
import { Abort } from '#libs/base/hot-path';
import type { Message } from '#libs/mcp';
import type { Exceeded, Window } from '#libs/platform/state';
import type { Seat } from './concurrency-limiter.js';
import type { Continuation } from '../request.js';
import type { Observation } from '../telemetry/observation.js';
import type { BodyFault } from './read-body.js';
import { Reply } from './reply.js';

/** One HTTP request. It remembers what must not happen twice when the request is decided again. */
export class Exchange {
  readonly reply: Reply;
  readonly path: string;
  readonly cancellation = new Abort();
  seat: Seat | undefined;
  /** A call keeps its id when it is decided again. */
  callId: string | undefined;
  body: Promise<Message | BodyFault | Overloaded> | undefined;
  /** Whether its body went to a thread, so that later requests could overtake it. */
  wasQueued = false;
  observation: Observation | undefined;
  continuation: Promise<Continuation | undefined> | undefined;
  /** Whether this very request has used up its single-use token. */
  tokenSpent = false;
  proofSpent = false;
  /** Since when it has waited, and for which approval last. */
  held: { readonly since: number; readonly approval: Approval } | undefined;
  /** Whether it has found its approval given, and so is about to run. */
  approved = false;
  private readonly spent: { readonly purpose: string; readonly window: Window }[] = [];
  private readonly cleanUps: (() => void)[] = [];

  constructor(
    readonly request: IncomingMessage,
    response: ServerResponse,
    readonly address: string,
  ) {
    this.reply = new Reply(
      response,
      /text\/(event-stream|\*)|\*\/\*/i.test(request.headers.accept ?? '*/*'),
    );
    this.path = request.url?.split('?', 1)[0] ?? '';
  }

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  /** A newer snapshot may bring other windows, and the request counts in those too. */
  async spendOnce<W extends Window>(
    purpose: string,
    windows: readonly W[],
    spend: (windows: readonly W[]) => Promise<Exceeded<W> | undefined>,
  ): Promise<Exceeded<W> | undefined> {
    const unspent = windows.filter(
      ({ key, rate }) =>
        !this.spent.some(
          (done) =>
            done.purpose === purpose &&
            done.window.key === key &&
            done.window.rate.windowMs === rate.windowMs,
        ),
    );
    if (unspent.length === 0) return undefined;
    const exceeded = await spend(unspent);
    if (!exceeded) for (const window of unspent) this.spent.push({ purpose, window });
    return exceeded;
  }

  cancel(): void {
    this.cancellation.abort(new Error('the client cancelled it'));
  }

  cancelIfClientLeaves(): void {
    this.reply.onClose(() => this.reply.isComplete || this.cancel());
  }

  whenFinished(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  finish(): void {
    for (const cleanUp of this.cleanUps) cleanUp();
    const { seat, reply } = this;
    if (!seat) return;
    reply.onClose(() => seat.leave());
    if (!seat.keepsUnsent(reply.unsentBytes)) reply.cut();
  }
}
