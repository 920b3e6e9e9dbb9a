import { setTimeout as sleep } from 'node:timers/promises';
import { Agent } from 'undici';
import { eventually } from '../harness/program.js';
import { Tenant } from '../harness/tenant.js';
import type { Cluster } from './cluster.js';
import { addCustomer } from './customers.js';
import { readChain } from './export.js';
import { roundOfFaults, type Fault } from './faults.js';
import type { Findings } from './findings.js';
import type { Ledger } from './ledger.js';
import { Load, NEEDED_OUTCOMES } from './load.js';
import type { Random } from './random.js';
import { Witness } from './witness.js';

export interface Run {
  readonly calls: number;
  readonly random: Random;
  /** Ends the load early, which fails the run. */
  readonly signal: AbortSignal;
  readonly ledger: Ledger;
  readonly findings: Findings;
}

const TENANTS = 4;
const RECOVERY_MS = 30_000;

const say = (text: string): void =>
  console.log(`${(performance.now() / 1000).toFixed(1).padStart(7)} s  ${text}`);

async function expectSoon(what: string, probe: () => unknown): Promise<void> {
  await eventually(probe, RECOVERY_MS).catch((cause: unknown) => {
    throw new Error(`Waited in vain for ${what}`, { cause });
  });
}

async function inflict(fault: Fault, { ledger, findings }: Run): Promise<void> {
  const { name, strike, felt, stopsCalls, lastsMs, end } = fault;
  const before = felt?.() ?? 0;
  try {
    await strike();
    const firstMark = ledger.size;
    await sleep(lastsMs);
    if (stopsCalls && ledger.newestRun >= firstMark) findings.add(`calls ran during "${name}"`);
    if (felt) await expectSoon(`a call to meet "${name}"`, () => felt() > before);
  } finally {
    await end?.();
  }
}

/** The idle tenant's verification goes through the API, the queue and the worker. */
async function expectRecovery(load: Load, idle: Tenant, after: string): Promise<void> {
  load.working.clear();
  await expectSoon(`every tenant's calls to work after ${after}`, () => load.isAllWorking);
  const verified = (): Promise<boolean> =>
    idle.verify(RECOVERY_MS).then(
      ({ status }) => status === 'intact',
      () => false,
    );
  await expectSoon(`a verification after ${after}`, verified);
}

/** Goes on until the first round is over and enough calls have been answered. */
async function torment(
  run: Run,
  cluster: Cluster,
  servers: readonly Witness[],
  load: Load,
): Promise<void> {
  const { calls, random, signal } = run;
  const idle = await Tenant.signUp(cluster.api.url);
  await expectRecovery(load, idle, 'the start');
  // A process that has just started is slow, so a long run needs long calms to get its calls done.
  const calmMs = Math.min(60_000, 200 + calls / 16);
  for (let round = 0; ; round++) {
    const choices = random.fork(`round ${round}`);
    for (const step of roundOfFaults(cluster, servers, load, choices)) {
      if (round > 0 && load.answered >= calls) return;
      await sleep(calmMs, undefined, { signal });
      const names = step.map(({ name }) => name).join(', ');
      say(`${String(load.answered).padStart(8)} calls  ${names}`);
      const faults = step.map((fault) => sleep(choices.below(200)).then(() => inflict(fault, run)));
      await Promise.allSettled(faults);
      await Promise.all(faults);
      await expectRecovery(load, idle, names);
    }
  }
}

/** Fills the ledger: first from the clients and servers, under faults, and then from the chains. */
export async function runOn(cluster: Cluster, run: Run): Promise<void> {
  const { ledger, findings, random } = run;
  const connections = new Agent();
  const servers = await Promise.all(
    ['north', 'south'].map((name) => new Witness(name, ledger).listen()),
  );
  try {
    const customers = await Promise.all(
      Array.from({ length: TENANTS }, (_, index) =>
        addCustomer(index, cluster.api.url, servers, connections),
      ),
    );
    const load = new Load(cluster, customers, servers, ledger, findings);
    load.start(random.fork('load'));
    await torment(run, cluster, servers, load).catch((error: unknown) =>
      findings.add('the run ended early', String(run.signal.reason ?? error)),
    );
    await load.stop();
    for (const outcome of NEEDED_OUTCOMES)
      if (!load.outcomes.has(outcome)) findings.add(`no call ended as "${outcome}"`);

    const codes = [...load.codes].sort(([, a], [, b]) => b - a).map((pair) => pair.join(' '));
    say(`${load.answered} calls answered. Every ending: ${codes.join(', ')}`);
    // One at a time, so that only one export is on the disk.
    for (const customer of customers) {
      const others = customers.filter((other) => other !== customer);
      say(`${customer.tenant.slug}: ${await readChain(customer, others, ledger, findings)}`);
    }
  } finally {
    for (const server of servers) server.stop();
    await connections.destroy();
  }
}
