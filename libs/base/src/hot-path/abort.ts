/** As much of an `AbortSignal` as undici and Gatehouse use. */
export interface Signal {
  readonly aborted: boolean;
  readonly reason: unknown;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

/** A controller and its signal in one. Node's own takes microseconds to make, and fills the old heap. */
export class Abort implements Signal {
  reason: Error | undefined;
  private listeners: readonly (() => void)[] = [];

  get aborted(): boolean {
    return this.reason !== undefined;
  }

  abort(reason: Error): void {
    if (this.aborted) return;
    this.reason = reason;
    for (const listener of this.listeners) if (this.listeners.includes(listener)) listener();
    this.listeners = [];
  }

  addEventListener(_type: 'abort', listener: () => void): void {
    this.listeners = [...this.listeners, listener];
  }

  removeEventListener(_type: 'abort', listener: () => void): void {
    this.listeners = this.listeners.filter((other) => other !== listener);
  }
}

/** Stops waiting for the work, which goes on. */
export function untilAborted<Result>(work: Promise<Result>, signal: Abort): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stopIfAborted = (): void => {
      if (signal.reason) reject(signal.reason);
    };
    stopIfAborted();
    signal.addEventListener('abort', stopIfAborted);
    void work
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', stopIfAborted));
  });
}
