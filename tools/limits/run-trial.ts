import { setTimeout as sleep } from 'node:timers/promises';
import { DEADLINE_MS, GROWTH, NOISE_MS, REFUSAL_MS, RESIDENT_MB } from './caps.js';
import { Refusal, Customer } from './customer.js';
import type { Stage } from './stage.js';
import type { Trial } from './trial.js';

export type Input = 'tenfold' | 'tenth' | 'limit' | 'past';

export interface Outcome {
  /** The slowest request of each input. */
  readonly ms: Partial<Record<Input, number>>;
  readonly processorMs: Partial<Record<Input, number>>;
  /** Of the API, the proxy and the worker. */
  readonly peaks: readonly number[];
  /** The slowest call of another tenant meanwhile. */
  readonly bystanderMs: number;
  readonly faults: readonly string[];
}

function inputsOf({ usual, limit }: Trial): [Input, number][] {
  const inputs: [Input, number][] = [['tenfold', 10 * usual]];
  if (typeof limit !== 'number') return [...inputs, ['past', limit.below]];
  // Under a thousand of anything, no growth would show.
  if (limit >= 1000) inputs.push(['tenth', Math.round(limit / 10)]);
  inputs.push(['limit', limit], ['past', limit + 1]);
  return inputs.sort(([, a], [, b]) => a - b);
}

function faultOf({ words }: Trial, input: Input, error: Error | undefined): string | undefined {
  if (!error) return input === 'past' ? 'it was not refused' : undefined;
  const said = error.message.slice(0, 400);
  if (!(error instanceof Refusal)) return `it failed: ${said}`;
  if (input !== 'past') return `it was refused: ${said}`;
  return words.test(error.message) ? undefined : `the refusal lacks ${String(words)}: ${said}`;
}

const errorOf = (work: Promise<unknown>): Promise<Error | undefined> =>
  work.then(
    () => undefined,
    (error: Error) => error,
  );

export async function runTrial(stage: Stage, trial: Trial): Promise<Outcome> {
  await stage.reset();
  if (trial.withoutWorker) await stage.stop('worker');
  const customer = await Customer.create(stage.rig.gatehouse.apiUrl);
  const ms: Outcome['ms'] = {};
  const processorMs: Outcome['ms'] = {};
  const faults: string[] = [];
  let isBroken = false;

  const bystander = await stage.watch();
  const inputs = inputsOf(trial);
  for (const [index, [input, size]] of inputs.entries()) {
    // A total that is reached already would add nothing, so each size is sent once.
    const [earlier, earlierSize] = inputs[index - 1] ?? [];
    if (earlier && earlierSize === size) {
      [ms[input], processorMs[input]] = [ms[earlier], processorMs[earlier]];
      continue;
    }
    customer.slowestMs = 0;
    const before = stage.processorMs();
    const error = await errorOf(trial.send(customer, size));
    ms[input] = customer.slowestMs;
    processorMs[input] = stage.processorMs() - before;
    const fault = faultOf(trial, input, error);
    if (fault) faults.push(`at ${size}, ${fault}`);
    const late = sleep(DEADLINE_MS, new Error('it missed the deadline'), { ref: false });
    const after = await Promise.race([errorOf(stage.ordinaryCall()), late]);
    if (after) faults.push(`after ${size}, an ordinary call failed: ${after.message}`);
    isBroken = after !== undefined || customer.slowestMs >= DEADLINE_MS;
    if (isBroken) break;
  }
  const bystanderMs = await bystander.stop();
  customer.leave();
  // A process closes its connections before it is seen to end.
  if (isBroken) await sleep(2000);

  const peaks = stage.peaks();
  const { tenth = Infinity, limit = 0 } = processorMs;
  if (limit > GROWTH * Math.max(tenth, NOISE_MS))
    faults.push(`its processor time grew from ${tenth} ms at a tenth to ${limit} ms`);
  if ((ms.past ?? 0) > REFUSAL_MS) faults.push(`the refusal took over ${REFUSAL_MS} ms`);
  if (Math.max(...peaks) > RESIDENT_MB) faults.push(`a process took over ${RESIDENT_MB} MB`);
  for (const app of stage.ended()) {
    const cause = /FATAL.*/.exec(stage.rig.apps[app].output)?.[0] ?? 'it gave no cause';
    faults.push(`the ${app} ended: ${cause}`);
  }
  // What is still at work on this input would spoil the next trial.
  if (isBroken) await Promise.all([stage.stop('api', 'SIGKILL'), stage.stop('proxy', 'SIGKILL')]);
  return { ms, processorMs, peaks, bystanderMs, faults };
}
