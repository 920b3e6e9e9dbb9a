import { createContext, Script } from 'node:vm';

const MAX_LOOP_STEPS = 100_000;
const MAX_MS = 250;

const watched = createContext({ work: (): unknown => undefined });
const callWork = new Script('work()');

let underWatch = false;

const timedOut = (error: unknown): boolean =>
  (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';

/**
 * Makes many quick decisions for the cost of one watching thread. It says whether `work` got to its
 * end; the decision that it was cut short in must then be made again, by itself.
 */
export function withSharedTimeout(work: () => void): boolean {
  underWatch = true;
  watched.work = work;
  try {
    callWork.runInContext(watched, { timeout: MAX_MS });
    return true;
  } catch (error) {
    if (timedOut(error)) return false;
    throw error;
  } finally {
    underWatch = false;
    watched.work = undefined;
  }
}

/** What the conditions of one decision, or of one listing, may spend. The proxy is shared. */
export class Budget {
  private stepsLeft = MAX_LOOP_STEPS;
  private msLeft: number;

  constructor(private readonly limitMs = MAX_MS) {
    this.msLeft = limitMs;
  }

  /** For schemas and constraints, whose parsers are slow the first time that they run. */
  static forParsing(): Budget {
    return new Budget(3 * MAX_MS);
  }

  get outOfSteps(): boolean {
    return this.stepsLeft < 0;
  }

  /** The limit that has been passed, in words. */
  get limitPassed(): string | undefined {
    if (this.outOfSteps) return `${MAX_LOOP_STEPS} loop steps`;
    return this.msLeft <= 0 ? `${this.limitMs} ms` : undefined;
  }

  takeStep(): boolean {
    return --this.stepsLeft >= 0;
  }

  /** As `spend`, for work that gives its objection or nothing. Running out of time is one. */
  attempt(
    work: () => string | undefined,
    mayRunLong: boolean,
    tooSlow: string,
  ): string | undefined {
    try {
      return this.spend(work, mayRunLong) as string | undefined;
    } catch (error) {
      if (this.msLeft <= 0) return `${tooSlow} within the limit of ${this.limitMs} ms`;
      throw error;
    }
  }

  /** Throws once the time is spent. Cutting `work` short costs a thread, so only work that `mayRunLong` gets it. */
  spend(work: () => unknown, mayRunLong: boolean): unknown {
    if (this.msLeft <= 0) throw new Error('the conditions took too long');
    const start = performance.now();
    try {
      if (!mayRunLong || underWatch) return work();
      watched.work = work;
      return callWork.runInContext(watched, { timeout: Math.ceil(this.msLeft) });
    } catch (error) {
      // The watching thread's clock may be a little ahead.
      if (timedOut(error)) this.msLeft = 0;
      throw error;
    } finally {
      if (mayRunLong) watched.work = undefined;
      this.msLeft -= performance.now() - start;
    }
  }
}
