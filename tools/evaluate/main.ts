import { parseArgs } from 'node:util';
import { Gatehouse } from '../harness/gatehouse.js';
import { Tenant } from '../harness/tenant.js';
import { judgeBare, judgeGuarded, type Judge } from './judge.js';
import { POLICY } from './policy.js';
import { KINDS, printRepudiation, printResults } from './report.js';
import { checkRepudiation, type Repudiation } from './repudiation.js';
import { runScenarios, type Outcome } from './run.js';
import { InsecureServer } from './server/insecure-server.js';
import { ISSUER } from './tokens.js';

/** Each half has a server of its own, because the attacks damage its files. */
async function withServer<T>(use: (server: InsecureServer) => Promise<T>): Promise<T> {
  const server = await new InsecureServer().listen();
  try {
    return await use(server);
  } finally {
    server.stop();
  }
}

async function runGuarded(
  server: InsecureServer,
): Promise<{ outcomes: Outcome[]; audit: Repudiation }> {
  const gatehouse = await Gatehouse.prepare();
  try {
    await gatehouse.start();
    const tenant = await Tenant.signUp(gatehouse.apiUrl);
    await tenant.api('POST', '/issuers', ISSUER);
    await tenant.api('POST', '/servers', { name: 'files', url: server.url });
    await tenant.api('PUT', '/policy', POLICY);
    const outcomes = await runScenarios(`${tenant.proxyUrl}/files`, server);
    return { outcomes, audit: await checkRepudiation(tenant, outcomes) };
  } finally {
    await gatehouse.destroy();
  }
}

function failuresOf(label: string, outcomes: readonly Outcome[], judge: Judge): string[] {
  return outcomes.flatMap((outcome) => {
    const objection = judge(outcome);
    return objection ? `${label}: ${outcome.suite}, ${outcome.scenario.name}: ${objection}` : [];
  });
}

const { values: flags } = parseArgs({ options: { bare: { type: 'boolean' } } });
const bare = await withServer((server) => runScenarios(server.url, server));
const guarded = flags.bare ? undefined : await withServer(runGuarded);
printResults(bare, guarded?.outcomes);

const failures = failuresOf('bare', bare, judgeBare);
for (const [kind, { count }] of Object.entries(KINDS)) {
  const found = bare.filter(({ scenario }) => scenario.kind === kind).length;
  if (found !== count) failures.push(`there are ${found} ${kind} scenarios, not ${count}`);
}
if (guarded) {
  const { outcomes, audit } = guarded;
  printRepudiation(audit, outcomes.length);
  failures.push(
    ...failuresOf('guarded', outcomes, judgeGuarded),
    ...failuresOf('audit', audit.missing, () => 'its records are missing'),
  );
  if (audit.chain.status !== 'intact') failures.push(`audit: the chain is ${audit.chain.status}`);
}
for (const failure of failures) console.error(`FAILED ${failure}`);
process.exitCode = failures.length > 0 ? 1 : 0;
