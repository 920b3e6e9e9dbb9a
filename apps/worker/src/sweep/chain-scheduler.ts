/** Up to so many tenants have a turn in every round. Each turn has a cost, however few events it chains. */
const IN_EVERY_ROUND = 150;
/** With more of them, each still has one within so many rounds. */
const MOST_ROUNDS = 3;

/** Says whose chains to extend in a round of the sweep. */
export class ChainScheduler {
  /** For how many rounds each waiting tenant has been passed over. */
  private passedOver = new Map<string, number>();

  take(waiting: readonly string[]): string[] {
    const queue = waiting
      .map((id) => [id, (this.passedOver.get(id) ?? 0) + 1] as const)
      .sort(([, a], [, b]) => b - a);
    const overdue = queue.filter(([, rounds]) => rounds >= MOST_ROUNDS).length;
    const count = Math.max(IN_EVERY_ROUND, overdue, Math.ceil(queue.length / MOST_ROUNDS));
    this.passedOver = new Map(queue.slice(count));
    return queue.slice(0, count).map(([id]) => id);
  }
}
