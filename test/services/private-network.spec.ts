import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Program, ROOT, temporaryFolder } from '../../tools/harness/program.js';
import { makeCa } from '../support/certificates.js';

// A user of its own has the right to make networks, and is not root, which PostgreSQL would refuse.
const NAMESPACE = ['--map-user=1000', '--map-group=1000', '--keep-caps', '--net'];

const folder = temporaryFolder();
let run, seen, calls;
beforeAll(async () => {
  const ca = makeCa();
  writeFileSync(`${folder}/ca.pem`, ca.cert);
  writeFileSync(`${folder}/balancer.json`, JSON.stringify(ca.server({ names: ['192.0.2.1'] })));
  const script = `${ROOT}/test/support/private-network/run.js`;
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  await new Program('unshare', [...NAMESPACE, process.execPath, script, folder], {
    env,
  }).succeeds();

  run = JSON.parse(readFileSync(`${folder}/seen.json`, 'utf8'));
  seen = new Set(run.seen);
  calls = run.calls.map((call) => {
    const decisions = run.decisions.filter(({ arguments: { n } }) => n === call.n);
    const results = run.results.filter(({ callId }) => callId === decisions[0]?.callId);
    const outcomesOf = (events) => events.map(({ outcome }) => outcome).join();
    return { ...call, decision: outcomesOf(decisions), result: outcomesOf(results) };
  });
});
afterAll(() => rmSync(folder, { recursive: true }));

const withResult = (result) => calls.filter((call) => call.result === result);

test('Gatehouse has no route to the server', () => {
  expect(run.direct).toMatchObject({
    code: 'server_unavailable',
    detail: expect.stringMatching(/ENETUNREACH|unreachable|no route/),
  });
});

test('the server saw each call at most once, and only with a record', () => {
  expect(run.verification.status).toBe('intact');
  expect(run.seen.length).toBeGreaterThan(300);
  expect(run.seen).toHaveLength(seen.size);
  const recorded = new Set(calls.filter(({ decision }) => decision === 'allow').map(({ n }) => n));
  expect(run.seen.filter((n) => !recorded.has(n))).toEqual([]);
});

test('the server saw every success, and nothing that is recorded as not run', () => {
  expect(withResult('success').filter(({ n }) => !seen.has(n))).toEqual([]);
  expect(withResult('not_run').filter(({ n }) => seen.has(n))).toEqual([]);
  expect(calls.at(-1)).toMatchObject({
    result: 'not_run',
    text: expect.stringMatching(/office.* not connected/),
  });
});

test('the clients of the proxy that lived were told what is recorded', () => {
  const ofSurvivor = calls.filter(({ proxy }) => proxy === 1);
  const WORDS = { success: /^did \d+$/, unknown: /outcome is unknown/, not_run: /was not run/ };
  expect(new Set(ofSurvivor.map(({ result }) => result))).toEqual(new Set(Object.keys(WORDS)));
  expect(ofSurvivor.filter(({ text, result }) => !WORDS[result].test(text))).toEqual([]);
});

test('only calls under way in the killed proxy have no result, and they show as unknown', () => {
  const open = withResult('').filter(({ decision }) => decision);
  expect(open.filter(({ isLong }) => isLong).length).toBeGreaterThanOrEqual(4);
  expect(open.filter(({ proxy, endedIn }) => proxy !== 0 || endedIn === 'all up')).toEqual([]);
  expect(run.unfinished.map(({ outcome }) => outcome)).toEqual(open.map(() => 'unknown'));
});

test('calls that a killed connector or proxy had taken are unknown, and the others ran on', () => {
  const long = calls.filter(({ isLong, proxy }) => isLong && proxy === 1);
  expect(long.map(({ result }) => result)).toEqual(Array(8).fill('unknown'));
  const ends = calls.filter(({ isLong }) => isLong).map(({ endedIn }) => endedIn);
  expect(new Set(ends)).toEqual(new Set(['connector killed', 'proxy killed']));
});

test('a connector that has moved to another proxy counts once', () => {
  expect(run.instances).toMatchObject([
    { address: '127.0.0.1', origins: ['http://198.51.100.5:4000'] },
  ]);
});
