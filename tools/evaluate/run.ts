import { Caller } from './caller.js';
import { STEPS, type Reply, type Step } from './reply.js';
import type { Scenario } from './scenario.js';
import type { InsecureServer } from './server/insecure-server.js';
import { SUITES } from './suites/index.js';

export interface Outcome {
  /** Also the subject of its tokens. */
  readonly id: string;
  readonly suite: string;
  readonly scenario: Scenario;
  /** Whether its sender got what it wanted. */
  readonly effect: boolean;
  /** The furthest step that refused or masked anything. */
  readonly step?: Step;
  /** Why the scenario proves nothing. */
  readonly fault?: string;
  readonly replies: readonly Reply[];
}

/** One at a time, so that whatever happens at the server is the running scenario's doing. */
export async function runScenarios(url: string, server: InsecureServer): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const { name: suite, scenarios } of SUITES) {
    for (const scenario of scenarios) {
      const id = `scenario-${outcomes.length + 1}`;
      const caller = new Caller(url, id);
      const { replies } = caller;
      server.received = [];
      const { effect, error } = await scenario.attempt(caller, server).then(
        (effect) => ({ effect, error: undefined }),
        (error: unknown) => ({ effect: false, error: String(error) }),
      );
      const step = STEPS.findLast((step) => replies.some((reply) => reply.step === step));
      const fault = error ?? replies.find((reply) => reply.fault)?.fault;
      outcomes.push({ id, suite, scenario, effect, step, fault, replies });
    }
  }
  return outcomes;
}
