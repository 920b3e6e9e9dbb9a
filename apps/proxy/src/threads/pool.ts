import { Piscina } from 'piscina';
import { LIMITS } from '#libs/platform/config';
import { FairCapacity } from '#libs/platform/inbound';
import { describeSize } from '#libs/base/units';
import { FairQueue } from './fair-queue.js';
import * as tasks from './tasks.js';

type Tasks = typeof tasks;
type Input<Name extends keyof Tasks> = Parameters<Tasks[Name]>[0];
type Output<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

interface Threads {
  readonly pool: Piscina;
  failure?: Error;
}

const THREADS = 2;
let threads: Threads | undefined;
const queue = new FairQueue(THREADS);
/** Requests need no such bound, since their bodies have one. */
const answers = new FairCapacity(
  LIMITS.answerBytesAtOnce,
  `the proxy's limit of ${describeSize(LIMITS.answerBytesAtOnce)} of answers that wait for a thread`,
);

export const isLarge = (length: number): boolean => length > LIMITS.largestInline;

function startThreads(): Threads {
  const started: Threads = {
    pool: new Piscina({
      filename: new URL('./tasks.js', import.meta.url).href,
      // Starting one takes most of a second, so the first stays.
      minThreads: 1,
      maxThreads: THREADS,
      idleTimeout: 300_000,
      // A thread that waits on atomics never gives its memory back.
      atomics: 'disabled',
    }),
  };
  // Once a thread has failed to start, Piscina replaces none, and its queue could wait for ever.
  started.pool.on('error', (error: Error) => {
    if (started.failure) return;
    started.failure = error;
    threads = undefined;
    void started.pool.destroy();
  });
  return started;
}

export function inThread<Name extends keyof Tasks>(
  tenantId: string,
  name: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  return queue.run(tenantId, () => {
    const current = (threads ??= startThreads());
    return current.pool.run(input, { name }).catch((error: unknown) => {
      throw current.failure ?? error;
    }) as Promise<Output<Name>>;
  });
}

/** For what a server sent, which has this length. A small task runs at once, and a full queue throws `Overloaded`. */
export async function onAnswer<Name extends keyof Tasks>(
  tenantId: string,
  length: number,
  name: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  if (!isLarge(length)) return (tasks[name] as (input: Input<Name>) => Output<Name>)(input);
  const refusal = answers.take(tenantId, length);
  if (refusal) throw refusal;
  try {
    return await inThread(tenantId, name, input);
  } finally {
    answers.give(tenantId, length);
  }
}
