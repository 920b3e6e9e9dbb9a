/** For the small messages that came right behind a large one. */
const GRACE_MS = 100;
/** Or a server that keeps sending large messages would put off every timeout for ever. */
const MAX_WAITS = 16;

/** The messages that have come from a server, and are still being parsed or inspected in another thread. */
export class PendingReads {
  private readonly underWay = new Set<Promise<unknown>>();

  track(read: Promise<void>): Promise<void> {
    this.underWay.add(read);
    return read.finally(() => this.underWay.delete(read));
  }

  /** Giving up on a request waits for them, since one may be its answer. */
  after(giveUp: () => void, waitsLeft = MAX_WAITS): void {
    if (this.underWay.size === 0 || waitsLeft === 0) return giveUp();
    void Promise.allSettled(this.underWay).then(() =>
      setTimeout(() => this.after(giveUp, waitsLeft - 1), GRACE_MS),
    );
  }
}
