import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { eventually, ROOT } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { pushTo, sentinel, splunk } from '../support/siems.js';

const deployment = useDeployment();
const sinks = [];
const started = async (starting) => sinks[sinks.push(await starting) - 1];
afterAll(() => sinks.forEach((sink) => sink.stop()));

const numbersIn = ({ events }) => [
  ...new Set(events.filter(({ unmapped }) => !unmapped.stub).map((e) => e.metadata.sequence)),
];
const upTo = (last) => Array.from({ length: last }, (_, n) => n + 1);

async function siem({ apiKey }, line, stdin = '') {
  const env = { GATEHOUSE_API_URL: deployment.gatehouse.apiUrl, GATEHOUSE_API_KEY: apiKey };
  const args = [`${ROOT}/bin/gatehouse.js`, 'siem', ...line.split(' ')];
  const running = promisify(execFile)(process.execPath, args, { env });
  running.child.stdin.end(stdin);
  return (await running).stdout;
}

test('Splunk gets each event, and those that it rejects wait, are retried and can be dismissed', async () => {
  const [tenant, sink] = await Promise.all([
    deployment.signUp(),
    started(splunk({ useAck: true })),
  ]);
  for (const role of ['a', 'b']) await tenant.addAgent(role);
  let bad = [2, 3];
  sink.refuses = ({ metadata }) => bad.includes(metadata.sequence);
  sink.next.push([503, { text: 'Server is busy', code: 9 }]);
  const push = await pushTo(tenant, { ...sink.settings, description: 'splunk', batchSize: 1 });
  const { cursor, lastError } = await push.reached(4);
  expect(lastError.httpStatus).toBe(400);
  expect(numbersIn(sink)).toEqual(expect.arrayContaining([1, ...upTo(cursor).slice(3)]));
  expect(await siem(tenant, 'rejected splunk')).toMatch(/\n2 +1 +no .*not valid\n3 +1 +no /);

  bad = [2];
  await siem(tenant, 'retry splunk');
  await push.when(({ rejected }) => rejected === 1);
  expect(numbersIn(sink)).toContain(3);
  const [left] = await push.rejected();
  expect(left).toMatchObject({ seq: 2, attempts: 2, stubDelivered: false });
  expect(Date.parse(left.retryAt) - Date.parse(left.rejectedAt)).toBeGreaterThan(239_000);

  expect(await siem(tenant, 'dismiss splunk --up-to 2 --yes')).toMatch(/Rejected +0/);
  await eventually(async () =>
    (await tenant.events({ type: 'siem.updated' })).some(({ dismissed }) => dismissed === 1),
  );
  await push.remove();
});

test('Sentinel gets each event across a change of its secret, which is never shown or moved', async () => {
  const [tenant, sink] = await Promise.all([deployment.signUp(), started(sentinel())]);
  const { url, oauth } = sink.settings;
  const app = `--token-url ${oauth.tokenUrl} --client-id ${oauth.clientId}`;
  const added = await siem(
    tenant,
    `add ${url} --format sentinel ${app} --start 1 --json`,
    'old-secret',
  );
  const path = `/siem-destinations/${JSON.parse(added).id}`;
  const failing = await eventually(async () => (await tenant.api('GET', path)).lastError);
  expect(failing.message).toContain('AADSTS7000215');

  await siem(tenant, `edit ${JSON.parse(added).id} --new-secret`, `${oauth.clientSecret}\r\n`);
  await eventually(() => sink.events.some(({ api }) => api.operation === 'siem.updated'));
  expect([numbersIn(sink), sink.lost]).toEqual([upTo(numbersIn(sink).length), []]);

  const moved = await tenant.request('PATCH', path, {
    url: url.replace(sink.origin, sink.entra.origin),
  });
  expect([moved.status, (await moved.json()).errors[0].field]).toEqual([400, 'oauth']);
  const shown = JSON.stringify([failing, await tenant.events(), sink.events, deployment.output()]);
  expect([shown.includes('old-secret'), shown.includes(oauth.clientSecret)]).toEqual([
    false,
    false,
  ]);
  await tenant.api('DELETE', path);
});

test('settings that cannot work are refused at their field', async () => {
  const [tenant, sink] = await Promise.all([deployment.signUp(), started(sentinel())]);
  for (const [settings, field] of [
    [{ format: 'elastic_bulk', url: `${sink.origin}/_bulk` }, 'url'],
    [{ url: `${sink.origin}/logs/_bulk?pipeline=a` }, 'format'],
    [{ ...sink.settings, url: sink.origin }, 'url'],
    [{ ...sink.settings, oauth: undefined }, 'oauth'],
    [{ ...sink.settings, format: 'json' }, 'oauth'],
  ]) {
    const answer = await tenant.request('POST', '/siem-destinations', settings);
    expect([answer.status, (await answer.json()).errors[0].field]).toEqual([400, field]);
  }
  for (const settings of [
    { url: `${sink.origin}/_bulk/logs` },
    { url: `${sink.origin}/logs/_bulk`, format: 'ndjson' },
  ]) {
    const { id, format } = await tenant.api('POST', '/siem-destinations', settings);
    expect(format).toBe('ndjson');
    await tenant.api('DELETE', `/siem-destinations/${id}`);
  }
});
