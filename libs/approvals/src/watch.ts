import type { Approval, Database } from '#libs/database';
import { throttledLogger, type Logger } from '#libs/platform/log';

type Watched = Pick<Approval, 'tenantId' | 'id' | 'callerId'>;

const POLL_EVERY_MS = 100;
const WAITING_PER_CALLER = 100;

/** Wakes held calls, with one query for all of them. Polling needs no connection that could be lost. */
export class ApprovalWatch {
  private readonly waiting = new Map<() => void, Watched>();
  private readonly timer = setInterval(() => this.poll(), POLL_EVERY_MS);
  private readonly logError: (error: unknown) => void;
  private polling = false;
  private stopped = false;

  constructor(
    private readonly database: Database,
    log: Logger,
  ) {
    this.logError = throttledLogger(log, 'approvals cannot be followed');
  }

  /** Whether the process is stopping, and so holds no more calls. */
  get isClosed(): boolean {
    return this.stopped;
  }

  hasRoomFor({ callerId }: Watched): boolean {
    const own = [...this.waiting.values()].filter((other) => other.callerId === callerId);
    return !this.stopped && own.length < WAITING_PER_CALLER;
  }

  /** Calls `wake` once the approval is no longer pending. Returns the function that stops watching. */
  follow(approval: Watched, wake: () => void): () => void {
    this.waiting.set(wake, approval);
    return () => this.waiting.delete(wake);
  }

  close(): void {
    this.stopped = true;
    clearInterval(this.timer);
    for (const wake of this.waiting.keys()) wake();
  }

  private poll(): void {
    if (this.polling || this.waiting.size === 0) return;
    this.polling = true;
    void this.wakeSettled([...this.waiting])
      .catch(this.logError)
      .finally(() => (this.polling = false));
  }

  private async wakeSettled(waiting: [() => void, Watched][]): Promise<void> {
    const rows = await this.database.acrossTenants<{ id: string }>(
      'SELECT approvals_still_pending($1, $2) AS id',
      [waiting.map(([, { tenantId }]) => tenantId), waiting.map(([, { id }]) => id)],
    );
    const pending = new Set(rows.map(({ id }) => id));
    for (const [wake, { id }] of waiting) if (!pending.has(id)) wake();
  }
}
