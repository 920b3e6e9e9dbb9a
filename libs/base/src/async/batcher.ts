import { setImmediate as endOfTurn } from 'node:timers/promises';

interface Waiting<Item, Outcome> {
  readonly item: Item;
  readonly resolve: (outcome: Outcome) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Keeps one statement in flight; the items that arrive meanwhile form the next. So an item's
 * statement always starts after the item was added, and sees all that was committed before.
 */
export class Batcher<Item, Outcome> {
  private readonly waiting: Waiting<Item, Outcome>[] = [];
  private running = false;

  constructor(
    private readonly run: (items: Item[]) => Promise<Outcome>,
    private readonly maxBatch: number,
  ) {}

  get backlog(): number {
    return this.waiting.length;
  }

  /** Resolves to the outcome of the whole batch that carried the item. */
  add(item: Item): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      if (this.running) return;
      this.running = true;
      void this.drain();
    });
  }

  private async drain(): Promise<void> {
    while (this.waiting.length > 0) {
      // The other requests that this turn of the event loop has read can still join.
      await endOfTurn();
      const batch = this.waiting.splice(0, this.maxBatch);
      try {
        const outcome = await this.run(batch.map(({ item }) => item));
        for (const { resolve } of batch) resolve(outcome);
      } catch (error) {
        // Those still waiting would meet the same outage, each after a timeout of its own.
        for (const { reject } of [...batch, ...this.waiting.splice(0)]) reject(error);
      }
    }
    this.running = false;
  }
}
