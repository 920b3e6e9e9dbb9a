// Calls a private server through two proxies and two connectors, kills them, and writes down what each party saw.
// test/services/private-network.spec.ts runs it in a network namespace, and judges.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Gatehouse } from '../../../dist/tools/harness/gatehouse.js';
import { Postgres } from '../../../dist/tools/harness/postgres.js';
import { eventually, freePort, ROOT } from '../../../dist/tools/harness/program.js';
import { answerIn, INITIALIZE, POST_HEADERS } from '../../../dist/tools/harness/raw-mcp.js';
import { RedisServer } from '../../../dist/tools/harness/redis.js';
import { Tenant } from '../../../dist/tools/harness/tenant.js';
import { makeNetworks, SERVER, startBalancer } from './network.js';

const [folder] = process.argv.slice(2);
const SERVER_URL = `http://${SERVER}:4000/mcp`;
const [LOOPS, MOST_CALLS, ANSWERS_PER_STAGE, LONG_MS] = [8, 10_000, 60, 120_000];

const runPrivately = await makeNetworks();
const server = runPrivately([`${import.meta.dirname}/server.js`, SERVER_URL]);
const seen = () => [...server.output.matchAll(/^saw (\d+)$/gm)].map(([, n]) => Number(n));
const [postgres, redis] = await Promise.all([Postgres.create(), RedisServer.create()]);
const gatehouse = await Gatehouse.prepare({
  DATABASE_URL: postgres.url(),
  REDIS_URL: redis.url,
  GATEHOUSE_TENANT_RATE: '100000/s',
  // So that the network refuses a direct connection, and not the egress guard.
  GATEHOUSE_EGRESS_ALLOW: `${SERVER}/32`,
});
const connectors = [];

async function clientAt(port, { slug }, apiKey) {
  const headers = { ...POST_HEADERS, authorization: `Bearer ${apiKey}` };
  async function post(message) {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    const url = `http://127.0.0.1:${port}/t/${slug}/mcp/private`;
    const response = await fetch(url, { method: 'POST', headers, body });
    headers['mcp-session-id'] ??= response.headers.get('mcp-session-id');
    return answerIn(await response.text());
  }
  await post({ id: 0, method: 'initialize', params: INITIALIZE });
  await post({ method: 'notifications/initialized' });
  return post;
}

async function run() {
  const ports = [gatehouse.env.GATEHOUSE_PROXY_PORT, String(await freePort())];
  await gatehouse.run('migrate').succeeds();
  const [firstProxy] = await Promise.all([
    ...ports.map((port) => gatehouse.start('proxy', { GATEHOUSE_PROXY_PORT: port })),
    gatehouse.start('api'),
    gatehouse.start('worker'),
    server.ready(/is ready/),
  ]);
  const tenant = await Tenant.signUp(gatehouse.apiUrl);
  const { token } = await tenant.api('POST', '/connectors', { name: 'office' });
  const status = () => tenant.api('GET', '/connectors/office');

  let balancedTo;
  const certificate = JSON.parse(readFileSync(`${folder}/balancer.json`, 'utf8'));
  const balancer = await startBalancer(certificate, () => Number(balancedTo));
  for (balancedTo of ports) {
    const args = ['connector', `${balancer}/t/${tenant.slug}/mcp`];
    connectors.push(
      runPrivately([`${ROOT}/bin/gatehouse.js`, ...args, '--allow', new URL(SERVER_URL).origin], {
        PATH: process.env.PATH,
        GATEHOUSE_API_URL: gatehouse.apiUrl,
        GATEHOUSE_CONNECTOR_TOKEN: token,
        NODE_EXTRA_CA_CERTS: `${folder}/ca.pem`,
      }),
    );
    await eventually(async () => (await status()).instances.length === connectors.length);
  }

  const direct = await tenant.request('POST', '/servers', { name: 'direct', url: SERVER_URL });
  await tenant.api('POST', '/servers', { name: 'private', url: SERVER_URL, connector: 'office' });
  const limits = { perCaller: '100000/min', perTool: '100000/min' };
  await tenant.api('PUT', '/policy', { allow: [{}], limits });
  const { apiKey } = await tenant.addAgent('user');
  const clients = await Promise.all(
    Array.from({ length: LOOPS }, (_, nth) => clientAt(ports[nth % 2], tenant, apiKey)),
  );

  const calls = [];
  let stage = 'all up';
  async function call(nth, ms) {
    const made = { n: calls.length + 1, proxy: nth % 2, stage, isLong: ms === LONG_MS };
    calls.push(made);
    const params = { name: 'work', arguments: { n: made.n, ms } };
    const answer = await clients[nth]({ id: made.n, method: 'tools/call', params }).catch(
      () => ({}),
    );
    const { result, error } = answer;
    const decision = result?._meta?.['gatehouse/decision'] ?? error?.data;
    made.text = result?.content[0].text ?? error?.message;
    made.told = made.text === `did ${made.n}` ? 'success' : (decision?.code ?? 'nothing');
    made.endedIn = stage;
    return made;
  }
  const load = clients.map(async (_client, nth) => {
    while (stage !== 'none left' && calls.length < MOST_CALLS)
      if ((await call(nth, 20)).told !== 'success') await sleep(100);
  });
  const answered = (proxy) =>
    calls.filter((made) => made.stage === stage && made.proxy === proxy && made.told === 'success');
  const untilServed = (...proxies) =>
    eventually(() => proxies.every((proxy) => answered(proxy).length >= ANSWERS_PER_STAGE));
  /** These are certain to be at the server when the next kill comes. */
  async function startLongCalls() {
    const first = calls.length + 1;
    clients.forEach((_client, nth) => load.push(call(nth, LONG_MS)));
    await eventually(() => clients.every((_client, nth) => seen().includes(first + nth)));
  }

  await untilServed(0, 1);
  await startLongCalls();
  // The second proxy's calls now have to go by way of the first.
  stage = 'connector killed';
  await connectors[1].stop('SIGKILL');
  await untilServed(0, 1);
  await startLongCalls();
  // It holds the last connector's socket, so that connector has to move.
  stage = 'proxy killed';
  await firstProxy.stop('SIGKILL');
  await untilServed(1);
  const { instances } = await status();
  stage = 'none left';
  await connectors[0].stop('SIGKILL');
  await Promise.all(load);
  await eventually(async () => (await status()).status === 'disconnected');
  await call(1, 0);

  const results = () => tenant.events({ type: 'tool.result' });
  const decisions = () => tenant.events({ type: 'tool.call' });
  await eventually(async () => {
    const last = (await decisions()).find(({ arguments: { n } }) => n === calls.length);
    return (await results()).some(({ callId }) => callId === last?.callId);
  });
  const [decided, ended] = [await decisions(), await results()];
  const open = decided.filter(({ callId }) => !ended.some((result) => result.callId === callId));
  return {
    direct: await direct.json(),
    instances,
    calls,
    seen: seen(),
    verification: await tenant.verify(),
    decisions: decided,
    results: ended,
    unfinished: await Promise.all(
      open.map(({ callId }) => tenant.api('GET', `/audit/calls/${callId}`)),
    ),
  };
}

try {
  writeFileSync(`${folder}/seen.json`, JSON.stringify(await run()));
} catch (error) {
  console.error(gatehouse.output, ...connectors.map(({ output }) => output), error);
  process.exitCode = 1;
}
await Promise.all(gatehouse.programs.map((program) => program.stop('SIGKILL')));
await Promise.all([gatehouse.destroy(), postgres.destroy(), redis.stop()]);
process.exit();
