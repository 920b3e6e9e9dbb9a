import { setImmediate as nextTurn } from 'node:timers/promises';
import { withSharedTimeout } from '#libs/policy';
import { Problem } from '../http/problem.js';

const SLICE_MS = 5;

/** Long work on the thread that serves every tenant: it gives way often, and ends in time. */
export class TimeSlicer {
  private readonly deadline: number;

  constructor(
    private readonly seconds: number,
    private readonly advice: string,
    private readonly isAbandoned: () => boolean = () => false,
  ) {
    this.deadline = performance.now() + seconds * 1000;
  }

  /** `judge` may be cut short and called again, so it must change nothing. */
  async map<Item, Result>(
    items: readonly Item[],
    judge: (item: Item) => Result,
  ): Promise<Result[]> {
    const results: Result[] = [];
    const judgeNext = (): void => {
      if (results.length < items.length) results.push(judge(items[results.length] as Item));
    };
    do {
      await nextTurn();
      if (this.isAbandoned()) throw new Problem('invalid_request', 'The client has gone.');
      if (performance.now() > this.deadline)
        throw new Problem(
          'limit_reached',
          `It took over the limit of ${this.seconds} s. ${this.advice}`,
        );
      const finished = withSharedTimeout(() => {
        const end = performance.now() + SLICE_MS;
        do judgeNext();
        while (results.length < items.length && performance.now() < end);
      });
      if (!finished) judgeNext();
    } while (results.length < items.length);
    return results;
  }
}
