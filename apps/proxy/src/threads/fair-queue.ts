/** Runs a few tasks at a time, and one for each tenant. Tenants take turns, so one's long queue does not hold up another. */
export class FairQueue {
  /** For each tenant, its last task. */
  private readonly last = new Map<string, Promise<unknown>>();
  private readonly waiting: (() => void)[] = [];

  constructor(private free: number) {}

  run<T>(tenantId: string, task: () => Promise<T>): Promise<T> {
    const result = Promise.resolve(this.last.get(tenantId)).then(() => this.whenFree(task));
    const forget = (): void =>
      void (this.last.get(tenantId) === ended && this.last.delete(tenantId));
    const ended = result.then(forget, forget);
    this.last.set(tenantId, ended);
    return result;
  }

  private async whenFree<T>(task: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((start) => this.waiting.push(start));
    try {
      return await task();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }
}
