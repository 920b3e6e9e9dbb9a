import assert from 'node:assert/strict';
import { createWriteStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { REPORT_FORMATS } from '#libs/database';
import { Gatehouse } from '../../harness/gatehouse.js';
import { Postgres } from '../../harness/postgres.js';
import { eventually, type Program } from '../../harness/program.js';
import { Tenant } from '../../harness/tenant.js';
import { measureConsole, measureFirstPage, measureSearches } from '../console-requests.js';
import { recordHistory, underTraffic } from '../long-history.js';
import { holdTo } from '../target.js';
import { memoryOf } from '../usage.js';

const PATIENCE_MS = 600_000;
/** A job's status is seldom asked for, so as to take little from the job that is timed. */
const PAUSE_MS = 200;

interface Cost {
  readonly seconds: number;
  readonly 'peak MB': number;
}

/** The peak is the kernel's own figure for the whole process. */
async function costOf({ child }: Program, work: () => Promise<unknown>): Promise<Cost> {
  let peak = 0;
  const sample = (): number => (peak = memoryOf(child.pid, 'VmHWM') || peak);
  const [start, sampling] = [performance.now(), setInterval(sample, 50)];
  await work().finally(() => clearInterval(sampling));
  sample();
  return {
    seconds: Number(((performance.now() - start) / 1000).toFixed(1)),
    'peak MB': peak,
  };
}

/** Each job has a fresh worker, so that the peak is its own. */
async function measureJobs(gatehouse: Gatehouse, tenant: Tenant): Promise<Record<string, Cost>> {
  const costs: Record<string, Cost> = {};
  const pack = path.join(gatehouse.dataDir, 'pack.zip');
  for (const job of ['verification', ...REPORT_FORMATS]) {
    const worker = await gatehouse.start('worker');
    const [route, body, expected] =
      job === 'verification'
        ? ['/audit/verifications', {}, 'intact']
        : ['/reports', { format: job }, 'ready'];
    let id = '';
    costs[job] = await costOf(worker, async () => {
      const done = await tenant.runJob<{ id: string; status: string }>(
        route,
        body,
        PATIENCE_MS,
        PAUSE_MS,
      );
      assert.equal(done.status, expected);
      id = done.id;
    });
    await worker.stop();
    if (job === 'evidence')
      await pipeline(
        (await tenant.request('GET', `/reports/${id}/download`)).body ?? [],
        createWriteStream(pack),
      );
    if (job !== 'verification') await tenant.api('DELETE', `/reports/${id}`);
  }
  const verify = gatehouse.run(['verify', pack]);
  return { ...costs, 'gatehouse verify': await costOf(verify, () => verify.succeeds()) };
}

const highest = (figures: Record<string, number>): number => Math.max(...Object.values(figures));

/** `consoleOnly` leaves out verification and exports. */
export async function benchAudit(events: number, consoleOnly: boolean): Promise<void> {
  const postgres = await Postgres.create();
  const gatehouse = await Gatehouse.prepare({ DATABASE_URL: postgres.url() });
  try {
    await gatehouse.run('migrate').succeeds();
    await gatehouse.start('api');
    const tenant = await Tenant.signUp(gatehouse.apiUrl);
    // The day's own verification runs now, and not beside the one that is timed.
    const first = await gatehouse.start('worker');
    await eventually(async () => (await tenant.events({ type: 'audit.verified' })).length);
    await first.stop();
    const start = Date.now();
    const calls = await recordHistory(gatehouse, tenant.id, events);
    const middle = new Date((start + Date.now()) / 2).toISOString();
    console.log(
      `Recorded and chained ${Math.round((events / (Date.now() - start)) * 1000)} events a second.`,
    );

    const searches = await measureSearches(tenant, middle);
    const pages = await measureConsole(tenant, middle, calls);
    const costs = consoleOnly ? {} : await measureJobs(gatehouse, tenant);
    // Last, since it lengthens the chain.
    await gatehouse.start('worker');
    Object.assign(pages, await underTraffic(gatehouse, tenant.id, () => measureFirstPage(tenant)));
    console.log(`With ${events} events:`);
    console.table(searches);
    holdTo('The slowest page of search, in ms', highest(searches), { atMost: 100 });
    console.table(pages);
    holdTo("The console's slowest request, in ms", highest(pages), { atMost: 300 });
    if (consoleOnly) return;

    console.table(costs);
    const rate = events / (costs.verification?.seconds ?? NaN);
    holdTo('Records verified a second', rate, { atLeast: 50_000 });
    const peaks = Object.values(costs).map((cost) => cost['peak MB']);
    holdTo('The highest peak of memory, in MB', Math.max(...peaks), { atMost: 300 });
  } finally {
    await gatehouse.destroy();
    await postgres.destroy();
  }
}
