import { setTimeout as sleep } from 'node:timers/promises';
import { ServerFailure } from '#libs/mcp';

const FIRST_DELAY_MS = 100;
const LONGEST_DELAY_MS = 30_000;
/** A call waits for a short delay, and is refused during a longer one. */
const LONGEST_WAIT_MS = 2000;

/** Slows the restarts of a process that keeps failing. */
export class Backoff {
  private failures = 0;
  private notBefore = 0;

  constructor(private readonly clock: () => number = () => performance.now()) {}

  note(failed: boolean): void {
    const now = this.clock();
    // The calls that one crash takes with it count once.
    if (failed && now < this.notBefore) return;
    this.notBefore = failed
      ? now + Math.min(FIRST_DELAY_MS * 2 ** this.failures, LONGEST_DELAY_MS)
      : 0;
    this.failures = failed ? this.failures + 1 : 0;
  }

  async wait(): Promise<void> {
    const delay = this.notBefore - this.clock();
    if (delay > LONGEST_WAIT_MS) {
      throw new ServerFailure(
        'not_run',
        `it keeps failing, and is not started again for ${Math.ceil(delay / 1000)} s`,
        { ownDoing: true },
      );
    }
    if (delay > 0) await sleep(delay + 1);
  }
}
