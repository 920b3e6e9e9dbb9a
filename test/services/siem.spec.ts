import { text } from 'node:stream/consumers';
import { Database } from '#libs/database';
import { pushNext } from '#libs/exports/siem';
import { eventually } from '../../tools/harness/program.js';
import { chained, superuserUrl } from '../support/database.js';
import { useDeployment } from '../support/deployment.js';
import { serveOnLoopback } from '../support/loopback.js';
import { apiActivity } from '../support/ocsf.js';
import { age } from '../support/rotation.js';
import { linesOf, pushTo as addDestination } from '../support/siems.js';
import { programOf } from './helpers.js';

const deployment = useDeployment({}, 'redis');
const { asSuperuser } = deployment;

const numbersOf = (events) => events.map(({ metadata }) => metadata.sequence);
const upTo = (last, first = 1) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

const servers = [];
afterAll(() => servers.forEach((server) => server.stop()));

async function receiver(answer = (response) => response.end()) {
  const self = {
    answer,
    requests: [],
    url: '',
    numbers: () => self.requests.flatMap(({ body }) => numbersOf(linesOf(body))),
  };
  const server = await serveOnLoopback(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    self.requests.push({ path: request.url, headers: request.headers, body, response });
    self.answer(response);
  });
  servers.push(server);
  self.url = `${server.origin}/in?token=url-secret`;
  return self;
}
const silent = () => receiver(() => {});

async function pushTo(tenant, { url }, settings = {}) {
  const push = await addDestination(tenant, { url, ...settings });
  const caughtUp = () =>
    chained(deployment, tenant).then(() => push.when(({ lag }) => lag.records === 0));
  return { ...push, caughtUp };
}

describe('OCSF', () => {
  it('reports every event, erased ones too', async () => {
    const { tenant, agent, credential } = await deployment.connect();
    await agent.call('write', { note: 'hello' });
    await agent.call('missing');
    const { apiKey } = await tenant.api('POST', '/members', {
      email: 'ada@example.com',
      role: 'admin',
    });
    await tenant.request('POST', '/agents', { name: 'other', roles: [] }, apiKey);
    await tenant.api('POST', '/people/offboard', { email: 'ada@example.com' });
    await tenant.runJob('/erasures', { email: 'ada@example.com', reason: 'asked' });

    const report = await tenant.export({ format: 'ocsf' });
    const events = linesOf(report).map((event) => apiActivity.parse(event));
    expect(numbersOf(events)).toEqual(upTo(events.length));
    expect(events.filter(({ unmapped }) => unmapped.erased)).not.toEqual([]);
    expect(report).not.toContain('ada@example.com');
    expect(events.filter(({ api }) => api.operation === 'tool.call')).toMatchObject([
      {
        status: 'Success',
        actor: { user: { uid: credential.id, name: 'admin-agent', groups: [{ name: 'admin' }] } },
        src_endpoint: { ip: '127.0.0.1' },
        dst_endpoint: { name: 'mock' },
        resources: [{ type: 'tool', name: 'mock/write' }],
        unmapped: { arguments: '{"note":"hello"}' },
      },
      { status: 'Failure', status_code: 'tool_not_allowed' },
    ]);
  });
});

describe('the push', () => {
  it('sends each format from where it was asked to, past a silent receiver, and records no batch', async () => {
    const { tenant } = await deployment.connect();
    await chained(deployment, tenant);
    const [dead, lines, array, splunk] = await Promise.all([
      silent(),
      receiver(),
      receiver(),
      receiver(),
    ]);
    const stuck = await pushTo(tenant, dead);
    await eventually(() => dead.requests.length);
    await chained(deployment, tenant);
    const before = (await tenant.events()).length;
    const pushes = [
      await pushTo(tenant, splunk, { format: 'splunk_hec', start: 'now' }),
      await pushTo(tenant, lines, { batchSize: 2 }),
      await pushTo(tenant, array, { format: 'json', start: 3 }),
    ];
    for (const push of pushes) await push.caughtUp();
    expect(await tenant.api('GET', stuck.path)).toMatchObject({
      cursor: 0,
      lag: { records: before + 3 },
    });

    expect(await tenant.events()).toHaveLength(before + 3);
    expect(lines.numbers()).toEqual(upTo(before + 3));
    expect(Math.max(...lines.requests.map(({ body }) => linesOf(body).length))).toBe(2);
    expect(lines.requests[0]).toMatchObject({
      path: '/in?token=url-secret',
      headers: { 'content-type': 'application/x-ndjson' },
    });
    expect(numbersOf(array.requests.flatMap(({ body }) => JSON.parse(body)))).toEqual(
      upTo(before + 3, 3),
    );
    const wrapped = splunk.requests.flatMap(({ body }) => linesOf(body));
    expect(numbersOf(wrapped.map(({ event }) => apiActivity.parse(event)))).toEqual(
      upTo(before + 3, before + 1),
    );
    expect(wrapped[0].time).toBe(wrapped[0].event.time / 1000);
    await tenant.api('DELETE', stuck.path);
  });

  it('repeats a batch until it is taken, follows no redirect, and backs off', async () => {
    const [tenant, elsewhere] = await Promise.all([deployment.signUp(), receiver()]);
    const sink = await receiver((response) =>
      response.writeHead(307, { location: elsewhere.url }).end(),
    );
    const push = await pushTo(tenant, sink, { batchSize: 1 });
    expect(await push.when(({ failures }) => failures > 0)).toMatchObject({
      cursor: 0,
      lastError: { httpStatus: 307, message: expect.stringContaining('redirects') },
    });
    sink.answer = (response) => response.writeHead(503, { 'retry-after': '600' }).end();
    const { lastError, nextAttemptAt } = await push.when(
      ({ lastError }) => lastError.httpStatus === 503,
    );
    expect(Date.parse(nextAttemptAt) - Date.parse(lastError.at)).toBeGreaterThan(599_000);
    const refused = sink.numbers();
    expect(new Set(refused)).toEqual(new Set([1]));

    sink.answer = (response) => response.writeHead(204).end();
    await push.edit({ enabled: true });
    const { cursor, failures } = await push.caughtUp();
    expect([sink.numbers(), failures]).toEqual([[...refused, ...upTo(cursor)], 0]);
    expect(elsewhere.requests).toEqual([]);
  });

  it('shows no secret, keeps them through a rotation, and takes none to another origin', async () => {
    const [tenant, first, second] = await Promise.all([
      deployment.signUp(),
      receiver(),
      receiver(),
    ]);
    const push = await pushTo(tenant, first, { headers: { Authorization: 'header-secret' } });
    await tenant.api('POST', '/keys/data/rotate');
    await age(deployment, tenant, '2 minutes');
    await eventually(async () => {
      const resealed = `SELECT FROM siem_destinations d JOIN tenant_keys k ON uuid_send(k.id) = substring(sealed_target FOR 16)
        WHERE d.id = $1 AND k.state = 'active'`;
      return (await asSuperuser(resealed, [push.id])).length;
    });
    await push.edit({ url: `${first.url}&more` });
    const { cursor } = await push.caughtUp();
    expect(first.requests.at(-1)).toMatchObject({
      path: expect.stringContaining('more'),
      headers: { authorization: 'header-secret' },
    });

    const moved = await push.edit({ url: second.url });
    expect(moved.warnings).toEqual([expect.stringContaining('Authorization was dropped')]);
    await push.caughtUp();
    expect(second.numbers()[0]).toBe(cursor + 1);
    expect(second.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    const shown = [
      moved,
      await tenant.api('GET', '/siem-destinations'),
      await tenant.events(),
      deployment.gatehouse.output,
    ];
    expect(JSON.stringify(shown)).not.toMatch(/(url|header)-secret/);
  });

  it('lets no late answer move a cursor that an admin has set, and sends nothing while paused', async () => {
    const [tenant, sink] = await Promise.all([deployment.signUp(), silent()]);
    await tenant.addAgent('user');
    await chained(deployment, tenant);
    const push = await pushTo(tenant, sink, { start: 2 });
    await eventually(() => sink.requests.length);
    await push.edit({ start: 1, enabled: false });
    sink.answer = (response) => response.end();
    sink.requests.shift().response.end();
    await tenant.verify();
    expect([sink.requests, (await tenant.api('GET', push.path)).cursor]).toEqual([[], 0]);
    await push.edit({ enabled: true });
    const { cursor } = await push.caughtUp();
    expect(sink.numbers()).toEqual(upTo(cursor));
  });

  it('steps back when the chain no longer has the record at its cursor', async () => {
    const [tenant, sink] = await Promise.all([deployment.signUp(), receiver()]);
    const push = await pushTo(tenant, sink);
    const { cursor } = await push.caughtUp();
    await asSuperuser('UPDATE siem_destinations SET cursor_seq = cursor_seq + 50 WHERE id = $1', [
      push.id,
    ]);
    await tenant.addAgent('user');
    await eventually(() => sink.numbers().includes(cursor + 1));
  });

  it('refuses bad settings, and a sixth destination', async () => {
    const [tenant, { url }] = await Promise.all([deployment.signUp(), receiver()]);
    const add = async (settings) =>
      (await tenant.request('POST', '/siem-destinations', { url, ...settings })).status;
    for (const bad of [
      { url: 'nowhere' },
      { start: 0 },
      { start: 999 },
      { batchSize: 501 },
      { format: 'xml' },
      { headers: { Host: 'a' } },
      { headers: { a: 'b\nc' } },
    ])
      expect([bad, await add(bad)]).toEqual([bad, 400]);
    expect((await Promise.all(upTo(6).map(() => add({})))).sort()).toEqual([
      201, 201, 201, 201, 201, 409,
    ]);
  });

  it('keeps a second worker out, and goes on from the cursor after the first was killed', async () => {
    const { gatehouse } = deployment;
    const tenant = await deployment.signUp();
    for (const role of ['a', 'b', 'c']) await tenant.addAgent(role);
    const sink = await receiver((response) => sink.requests.length !== 3 && response.end());
    const push = await pushTo(tenant, sink, { batchSize: 1 });
    await eventually(() => sink.requests.length === 3);
    const worker = programOf(gatehouse, 'worker');
    worker.child.kill('SIGKILL');
    await worker.ended;

    const database = await Database.connect(superuserUrl(deployment));
    await pushNext({ config: {}, database }, tenant.id, push.id).finally(() => database.close());
    expect(await tenant.api('GET', push.path)).toMatchObject({ cursor: 2, failures: 0 });

    await asSuperuser('UPDATE siem_destinations SET free_at = now() WHERE id = $1', [push.id]);
    await Promise.all([gatehouse.start('worker'), gatehouse.start('worker')]);
    const { cursor } = await push.caughtUp();
    expect(sink.numbers()).toEqual([1, 2, 3, ...upTo(cursor, 3)]);
  });
});

// Two workers are running by now.
describe('schedules', () => {
  const DAY = 86_400_000;
  const reportsOf = async (tenant) => (await tenant.api('GET', '/reports')).items.toReversed();
  const putBack = ({ id }, days) =>
    asSuperuser(
      "UPDATE report_schedules SET period_end = period_end - $2 * interval '24 hours' WHERE id = $1",
      [id, days],
    );

  it('makes one report for each missed period, and none while paused', async () => {
    const tenant = await deployment.signUp();
    const paused = await tenant.api('POST', '/report-schedules', {
      format: 'csv',
      frequency: 'daily',
    });
    await tenant.api('PATCH', `/report-schedules/${paused.id}`, { enabled: false });
    await putBack(paused, 3);
    const schedule = await tenant.api('POST', '/report-schedules', {
      format: 'ocsf',
      frequency: 'daily',
    });
    const today = Date.parse(schedule.createdAt.slice(0, 10));
    const day = (ago) => ({
      from: new Date(today - ago * DAY).toISOString(),
      to: new Date(today - (ago - 1) * DAY - 1).toISOString(),
    });
    expect(schedule.next).toMatchObject(day(0));

    await putBack(schedule, 3);
    // In the first minutes of a day, yesterday's is not due yet.
    await eventually(
      async () =>
        Date.parse((await tenant.api('GET', `/report-schedules/${schedule.id}`)).next.dueAt) >
        Date.now(),
    );
    const reports = await eventually(async () =>
      [await reportsOf(tenant)].find((all) => all.every(({ status }) => status !== 'running')),
    );
    expect(reports.length).toBeGreaterThanOrEqual(2);
    expect(reports).toMatchObject(
      reports.map((_, n) => ({ format: 'ocsf', status: 'ready', ...day(3 - n) })),
    );
    await chained(deployment, tenant);
    expect(await tenant.events({ type: 'report.requested' })).toMatchObject(
      reports.map(({ id }) => ({ reportId: id, scheduleId: schedule.id, actor: null })),
    );
  });

  it('records the periods that are too old to make up', async () => {
    const tenant = await deployment.signUp();
    const schedule = await tenant.api('POST', '/report-schedules', {
      format: 'csv',
      frequency: 'weekly',
    });
    await putBack(schedule, 20 * 7);
    const skipped = await eventually(
      async () => (await tenant.events({ type: 'schedule.skipped' }))[0],
    );
    await tenant.api('DELETE', `/report-schedules/${schedule.id}`);
    const [first] = await reportsOf(tenant);
    expect(Date.parse(skipped.from)).toBe(Date.parse(schedule.next.from) - 20 * 7 * DAY);
    expect(Date.parse(first.from)).toBe(Date.parse(skipped.to) + 1);
    const ended = Date.parse(skipped.time) - 5 * 60_000;
    expect(Math.floor((ended - Date.parse(first.from)) / (7 * DAY))).toBe(13);
  });
});
