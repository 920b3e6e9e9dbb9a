/**
 * What all processes together may have waiting on the bus for one. By default Redis drops a
 * subscriber that is 8 MiB behind for a minute, or 32 MiB at any time.
 */
const BUDGET = 6 * 2 ** 20;
/** A small answer waits behind at most this. */
const LARGEST_WINDOW = 2 ** 20;
/** Enough for small calls, until the first receipt. */
const FIRST_WINDOW = 32 * 2 ** 10;
/** For a message's topic and framing, and for a mark that may follow it. */
const OVERHEAD = 512;
/** Marks and receipts may be lost, and windows change as processes come and go. */
const MARK_EVERY_MS = 2000;

/** The window that a process grants to each of so many others. */
export const windowAmong = (senders: number): number =>
  Math.min(Math.floor(BUDGET / senders), LARGEST_WINDOW);

/** One relay's messages, in order. */
export type Queue = { readonly bytes: number; readonly publish: () => void }[];

/**
 * Flow control for all relays to one other process. Marks go between the messages, and its receipt
 * for one shows that all before it has left the bus, whether read or lost. Tenants take turns, and so
 * do the relays of each.
 */
export class Outbox {
  /** How many open relays use it. */
  relays = 0;
  private readonly turns = new Map<string, Set<Queue>>();
  private readonly timer: NodeJS.Timeout;
  private window = FIRST_WINDOW;
  private sent = 0;
  private marked = 0;
  private received = 0;

  constructor(
    private readonly publishMark: (position: number) => Promise<boolean>,
    onUnused: () => void,
  ) {
    this.timer = setInterval(() => {
      if (this.relays > 0 || !this.isEmpty) return this.mark();
      this.close();
      onUnused();
    }, MARK_EVERY_MS).unref();
    this.mark();
  }

  get isEmpty(): boolean {
    return this.turns.size === 0;
  }

  /** Sends what the window allows at once, and the rest as receipts come. */
  send(tenantId: string, queue: Queue): void {
    this.turns.set(tenantId, (this.turns.get(tenantId) ?? new Set<Queue>()).add(queue));
    this.flush();
  }

  noteReceipt(position: number, window: number): void {
    if (!(position >= this.received && position <= this.sent && window > 0)) return;
    this.received = position;
    this.window = Math.min(window, LARGEST_WINDOW);
    this.flush();
  }

  close(): void {
    clearInterval(this.timer);
    this.turns.clear();
  }

  private flush(): void {
    for (const [tenantId, queues] of this.turns) {
      const [queue = []] = queues;
      const [next] = queue;
      if (next) {
        const sent = this.sent + next.bytes + OVERHEAD;
        // A message that is larger than the window goes alone.
        if (sent - this.received > this.window && this.sent > this.received) break;
        this.sent = sent;
        queue.shift();
        next.publish();
        if (sent - this.marked >= this.window / 2) this.mark();
      }
      queues.delete(queue);
      if (queue.length > 0) queues.add(queue);
      this.turns.delete(tenantId);
      if (queues.size > 0) this.turns.set(tenantId, queues);
    }
    if (!this.isEmpty && this.marked < this.sent) this.mark();
  }

  private mark(): void {
    const position = (this.marked = this.sent);
    // Nothing waits for a process that is gone, and the messages that then fail close their relays.
    void this.publishMark(position).then(
      (mayArrive) => mayArrive || this.noteReceipt(position, this.window),
    );
  }
}
