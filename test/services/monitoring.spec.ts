import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { eventually, freePort } from '../../tools/harness/program.js';
import { withApprovals } from '../support/approvals.js';
import { useDeployment } from '../support/deployment.js';
import { mint, newKey } from '../support/mock-provider.js';
import { text } from '../support/mock-server.js';
import { startReceiver } from '../support/otlp-receiver.js';
import { codeOf, decisionOf, RawAgent } from '../support/raw-agent.js';
import { pushTo, standIn } from '../support/siems.js';
import { GENEROUS_POLICY, programOf } from './helpers.js';

const receiver = await startReceiver();
const port = await freePort();
const METRICS = `http://127.0.0.1:${port}/metrics`;
const TOKEN = { authorization: 'Bearer for-the-scraper' };
/** Whatever a tenant or a caller chooses has this in it. */
const CHOSEN = 'hunter2';

const deployment = useDeployment(
  {
    GATEHOUSE_METRICS_PORT: String(port),
    GATEHOUSE_METRICS_TOKEN: 'for-the-scraper',
    GATEHOUSE_TRACE_RATE: '120/h',
    GATEHOUSE_LOG_LEVEL: 'debug',
    OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
    // So that spans arrive only if they are flushed at stop.
    OTEL_BSP_SCHEDULE_DELAY: '600000',
  },
  'postgres',
);
afterAll(() => receiver.stop());

const { asSuperuser } = deployment;

async function scrape() {
  const lines = (await (await fetch(METRICS, { headers: TOKEN })).text()).split('\n');
  const samples = lines.map((line) => /^([^#].*) (\S+)$/.exec(line)).filter(Boolean);
  return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
}

/** Resolves to a function that says how much a series grew. */
async function growthDuring(work) {
  const before = await scrape();
  await work();
  const after = await scrape();
  return (series) => after[series] - (before[series] ?? 0);
}

function newContext(flags = '01') {
  const [traceId, spanId] = [16, 8].map((size) => randomBytes(size).toString('hex'));
  return { traceId, spanId, traceparent: `00-${traceId}-${spanId}-${flags}` };
}

describe('metrics', () => {
  it("count calls, and leave the server's time and the wait for approval out of the latency", async () => {
    const handlers = { 'tools/call': () => sleep(300).then(() => text('done')) };
    const { agent, tenant, asked, approve } = await withApprovals(deployment, {}, { handlers });
    let heldSeconds;
    const grown = await growthDuring(async () => {
      const began = performance.now();
      const approving = asked().then((approval) => sleep(300).then(() => approve(approval)));
      await Promise.all([agent.call('write'), approving]);
      heldSeconds = (performance.now() - began) / 1000;
      await agent.call(CHOSEN);
      await agent.request(CHOSEN);
      await tenant.request('GET', `/servers/${CHOSEN}`);
      await tenant.request('GET', `/${CHOSEN}`);
    });

    for (const series of [
      'gatehouse_decisions_total{decision="hold",code="approval_pending"}',
      'gatehouse_decisions_total{decision="allow",code="none"}',
      'gatehouse_decisions_total{decision="deny",code="tool_not_allowed"}',
      'gatehouse_rejections_total{code="unknown_method"}',
      'gatehouse_outcomes_total{outcome="success"}',
      'gatehouse_added_latency_seconds_count',
      'gatehouse_api_requests_total{route="GET /v1/tenants/:slug/servers/:name",status="404"}',
      'gatehouse_api_requests_total{route="other",status="404"}',
    ])
      expect([series, grown(series)]).toEqual([series, 1]);
    expect(grown('gatehouse_commit_seconds_count')).toBeGreaterThanOrEqual(2);
    expect(grown('gatehouse_added_latency_seconds_sum')).toBeGreaterThan(0);
    expect(grown('gatehouse_added_latency_seconds_sum')).toBeLessThan(heldSeconds - 0.55);

    const all = await scrape();
    expect(all).toMatchObject({
      gatehouse_ready: 1,
      gatehouse_proxy_requests: 0,
      gatehouse_proxy_server_connections: 1,
      'gatehouse_servers{health="healthy"}': 1,
      gatehouse_broken_chains: 0,
    });
    expect(all.gatehouse_proxy_sessions).toBeGreaterThan(0);
    expect(all.process_resident_memory_bytes).toBeGreaterThan(0);
    expect(Object.keys(all).join()).not.toMatch(new RegExp(`${CHOSEN}|${tenant.slug}|mock`));
  });

  it('include every one that an alert names', async () => {
    const { groups } = parse(readFileSync('infra/prometheus/alerts.yaml', 'utf8'));
    const named = groups.flatMap(({ rules }) =>
      rules.flatMap(({ expr }) => expr.match(/gatehouse_\w+/g) ?? []),
    );
    const exported = Object.keys(await scrape()).map((series) => series.split('{')[0]);
    expect(named.length).toBeGreaterThan(10);
    expect(named.filter((name) => !exported.includes(name))).toEqual([]);
  });

  it('show a chain that lags, checkpoints that lag, failing jobs and a broken chain', async () => {
    const tenant = await deployment.signUp();
    await tenant.verify();
    const refuse = (table) => `CREATE TRIGGER refuse BEFORE INSERT ON ${table} FOR EACH ROW
      WHEN (NEW.tenant_id = '${tenant.id}') EXECUTE FUNCTION refuse_change();`;
    await asSuperuser(refuse('audit_checkpoints'));
    await tenant.addAgent('user');
    await tenant.verify();
    await asSuperuser(refuse('audit_log'));
    const began = Date.now();
    await tenant.addAgent('admin');
    await asSuperuser(
      `INSERT INTO verifications (tenant_id, id, status, created_at, running_ms)
       VALUES ($1, $1, 'broken', now(), 1e12)`,
      [tenant.id],
    );

    const all = await eventually(async () => {
      const found = await sleep(200).then(scrape);
      return found['gatehouse_job_failures_total{queue="chain"}'] > 0 && found;
    });
    expect(all.gatehouse_broken_chains).toBe(1);
    expect(all.gatehouse_chain_lag_seconds).toBeGreaterThan(0.1);
    expect(all.gatehouse_chain_lag_seconds).toBeLessThan((Date.now() - began) / 1000 + 5);
    expect(all.gatehouse_checkpoint_lag_seconds).toBeGreaterThan(0.1);
    await asSuperuser('DROP TRIGGER refuse ON audit_log; DROP TRIGGER refuse ON audit_checkpoints');
    await eventually(async () => (await sleep(200).then(scrape)).gatehouse_chain_lag_seconds === 0);
  });

  it('show a SIEM that rejects events or keeps failing, and its admins are told once of each', async () => {
    const tenant = await deployment.signUp();
    let isDown = false;
    const [sink, hook] = await Promise.all([
      standIn({}, ({ body }) => [isDown ? 503 : body.includes('"stub":true') ? 204 : 400]),
      standIn({}, () => [204]),
    ]);
    const gauges = async () => {
      const all = await scrape();
      return ['rejecting', 'failing'].map((state) => all[`gatehouse_siem_${state}_destinations`]);
    };
    try {
      await tenant.api('POST', '/webhooks', { url: hook.origin });
      const push = await pushTo(tenant, { url: `${sink.origin}/${CHOSEN}` });
      // The notice is rejected too.
      const notice = await eventually(
        async () => (await tenant.events({ type: 'siem.failing' }))[0],
      );
      await push.reached(notice.seq);
      expect(await gauges()).toEqual([1, 0]);

      await asSuperuser('UPDATE siem_destinations SET failures = 7 WHERE id = $1', [push.id]);
      isDown = true;
      await tenant.addAgent('user');
      await eventually(() => hook.requests.length >= 2);
      expect(await gauges()).toEqual([1, 1]);
      const data = { destinationId: push.id, origin: sink.origin };
      expect(hook.requests.map(({ body }) => JSON.parse(body))).toMatchObject([
        { type: 'siem.failing', data: { ...data, cause: 'rejected' } },
        { type: 'siem.failing', data: { ...data, cause: 'failures' } },
      ]);
      const { alerts } = await tenant.api('GET', '/overview');
      expect(alerts.map(({ summary }) => summary)).toEqual([
        `The SIEM at ${sink.origin} kept failing: the receiver answered with HTTP 503.`,
        `The SIEM at ${sink.origin} rejected an event: the receiver answered with HTTP 400.`,
      ]);
      await push.remove();
    } finally {
      for (const server of [sink, hook]) server.stop();
    }
  });

  it('need the token and a known Host, are on no other port, and have probes', async () => {
    const { apiUrl, proxyUrl } = deployment.gatehouse;
    const statusOf = async (url, headers = {}) =>
      (await once(get(url, { headers, agent: false }), 'response'))[0].resume().statusCode;
    expect(await statusOf(METRICS)).toBe(401);
    expect(await statusOf(METRICS, { authorization: 'Bearer wrong' })).toBe(401);
    expect(await statusOf(METRICS, { ...TOKEN, host: 'rebound.example' })).toBe(403);
    for (const url of [apiUrl, proxyUrl]) expect(await statusOf(`${url}/metrics`, TOKEN)).toBe(404);
    for (const probe of ['/healthz', '/readyz'])
      expect(await statusOf(new URL(probe, METRICS))).toBe(200);
  });

  it('show an outage that no request meets', async () => {
    await deployment.postgres.stop();
    try {
      expect((await scrape()).gatehouse_ready).toBe(0);
    } finally {
      await deployment.postgres.start();
    }
    await eventually(async () => (await scrape()).gatehouse_ready === 1);
  });

  it("are refused to a tenant's issuer, server and webhook, even with the token", async () => {
    const tenant = await deployment.signUp();
    const redirecting = await deployment.mockServer({
      intercept: (_, response) => response.writeHead(302, { location: METRICS }).end(),
    });
    const answerTo = async (path, body) => (await tenant.request('POST', path, body)).text();
    for (const jwks of [METRICS, redirecting.url])
      expect(await answerTo('/issuers', { issuer: 'x', audience: 'y', jwks })).toContain(
        'HTTP 403',
      );
    expect(await answerTo('/servers', { name: 'a', url: METRICS, headers: TOKEN })).toContain(
      'HTTP 403',
    );
    const { id } = await tenant.api('POST', '/webhooks', { url: METRICS });
    await tenant.api('POST', `/webhooks/${id}/test`);
    await eventually(async () =>
      /HTTP 403|:403\b/.test(JSON.stringify(await tenant.api('GET', `/webhooks/${id}/deliveries`))),
    );
  });
});

it("leaves room in PostgreSQL's default of 100 connections, with every kind of job at work", async () => {
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      const { tenant, agent, server } = await deployment.connect();
      const webhook = await tenant.api('POST', '/webhooks', { url: server.url });
      await tenant.api('POST', `/webhooks/${webhook.id}/test`);
      await tenant.api('POST', '/siem-destinations', { url: server.url, start: 1 });
      await Promise.all([agent.call('read'), tenant.verify(), tenant.export({ format: 'ocsf' })]);
    }),
  );
  // Pools keep an idle connection for 10 s, so this is about the peak.
  const held = await asSuperuser(
    "SELECT application_name FROM pg_stat_activity WHERE usename = 'owner'",
  );
  expect(held.length).toBeGreaterThan(10);
  expect(held.length).toBeLessThanOrEqual(60);
});

// Last, since it stops Gatehouse.
describe('with traces on', () => {
  const [inHeader, inMeta, linked, refused, failing, erring, lost, flood] = Array.from(
    { length: 8 },
    () => newContext(),
  );
  const unsampled = newContext('00');
  const ARGUMENTS = `{"n": 1.0, "note":"${CHOSEN}"}`;
  const spansOf = ({ traceId }) => receiver.spans.filter((span) => span.traceId === traceId);
  const rootOf = (context) => spansOf(context).find(({ kind }) => kind === 'server');
  let traced, flooded, refusal, failure;

  /** Makes an error whose message quotes a call's arguments, and one that quotes a URL. */
  async function causeErrors() {
    await asSuperuser(`
      CREATE FUNCTION misread() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM substring(NEW.request FROM 'hunter.')::uuid; END $$;
      CREATE TRIGGER misread BEFORE INSERT ON approvals FOR EACH ROW EXECUTE FUNCTION misread()`);
    const { agent, tenant } = await withApprovals(deployment);
    const headers = { traceparent: failing.traceparent };
    failure = await agent.call('write', { note: CHOSEN }, { headers });

    const key = newKey();
    const keys = JSON.stringify({ keys: [key.jwk] });
    const provider = await deployment.mockServer({
      intercept: (_, response) => response.end(keys),
    });
    const jwks = `${provider.url}/${CHOSEN}?token=${CHOSEN}`;
    await tenant.api('POST', '/issuers', { issuer: 'x', audience: 'y', jwks });
    provider.options.intercept = (_, response) => response.writeHead(500).end();
    const token = mint(key, { iss: 'x', aud: 'y', sub: CHOSEN });
    await new RawAgent(agent.url, token).call('read');
  }

  /** One is the server's error, and the other a result whose flow mark cannot be kept. */
  async function causeFailedAnswers() {
    const flows = [{ tools: ['mock/read'], requires: { tools: ['mock/write'] } }];
    const { agent, server } = await deployment.connect({ policy: { ...GENEROUS_POLICY, flows } });
    const call = ({ traceparent }) => agent.call('write', {}, { headers: { traceparent } });
    server.handlers['tools/call'] = (_, { fail }) => fail({ code: -32602, message: CHOSEN });
    await call(erring);
    server.handlers['tools/call'] = () => deployment.postgres.stop().then(() => text('done'));
    await call(lost).finally(() => deployment.postgres.start());
    await eventually(async () => (await scrape()).gatehouse_ready === 1);
  }

  beforeAll(async () => {
    traced = await deployment.connect();
    const call = (name, _meta, headers = {}) =>
      traced.agent.send(
        `{"jsonrpc":"2.0","id":"${CHOSEN}","method":"tools/call","params":{"name":"${name}","arguments":${ARGUMENTS},"_meta":${JSON.stringify(_meta)}}}`,
        { headers },
      );
    const tracestate = `vendor=${CHOSEN}`;
    await call('write', {}, { traceparent: inHeader.traceparent, tracestate });
    await call(
      'write',
      { traceparent: inMeta.traceparent, tracestate, baggage: `user=${CHOSEN}` },
      { traceparent: linked.traceparent, tracestate },
    );
    await call('write', {}, { traceparent: unsampled.traceparent });
    await call('write', { traceparent: CHOSEN, tracestate: [CHOSEN] }, { traceparent: CHOSEN });
    refusal = await call(CHOSEN, { traceparent: refused.traceparent });
    await traced.agent.request(CHOSEN);
    await traced.agent.request('resources/read', { uri: `file:///${CHOSEN}` });
    await causeErrors();
    await causeFailedAnswers();
    flooded = await deployment.connect({ policy: GENEROUS_POLICY });
    for (let n = 0; n < 70; n++)
      await flooded.agent.call('read', {}, { headers: { traceparent: flood.traceparent } });
    expect(await programOf(deployment.gatehouse, 'start').stop()).toBe(0);
  });

  it.each([
    ['header', inHeader, 0],
    ['_meta', inMeta, 1],
  ])('the trace in the %s goes on through Gatehouse to the server', (_, context, index) => {
    const root = rootOf(context);
    expect(root).toMatchObject({
      name: 'tools/call write',
      parentId: context.spanId,
      links: context === inMeta ? [linked.traceId] : [],
      failed: false,
      attributes: {
        'mcp.method.name': 'tools/call',
        'gen_ai.tool.name': 'write',
        'gatehouse.tenant': traced.tenant.slug,
        'gatehouse.decision': 'allow',
        'gatehouse.outcome': 'success',
      },
    });
    const children = spansOf(context).filter(({ parentId }) => parentId === root.spanId);
    expect(children.map(({ name }) => name).slice(-2)).toEqual(['commit', 'tools/call write']);
    expect(children.every(({ start, end }) => start >= root.start && end <= root.end)).toBe(true);

    const { body, message } = traced.server.calls[index];
    expect(body).toContain(`"arguments":${ARGUMENTS}`);
    expect(message.params._meta).toEqual({
      traceparent: `00-${context.traceId}-${children.at(-1).spanId}-01`,
      tracestate: `vendor=${CHOSEN}`,
      baggage: context === inMeta ? `user=${CHOSEN}` : undefined,
    });
  });

  it('an unsampled context passes as it is, and one that is not valid is replaced', () => {
    const [passed, replaced] = traced.server.calls
      .slice(2)
      .map(({ message }) => message.params._meta);
    expect([passed, spansOf(unsampled)]).toEqual([{ traceparent: unsampled.traceparent }, []]);
    expect(replaced).toEqual({ traceparent: expect.stringMatching(/^00-\w{32}-\w{16}-0\d$/) });
  });

  it("a refusal's span has its code and call id, and no server call", () => {
    expect(spansOf(refused).map(({ name }) => name)).toEqual(['commit', 'tools/call']);
    expect(rootOf(refused).attributes).toMatchObject({
      'gatehouse.decision': 'deny',
      'gatehouse.code': 'tool_not_allowed',
      'gatehouse.call.id': decisionOf(refusal).callId,
    });
  });

  it.each([
    ["a server's error", erring, { 'error.type': '-32602', 'rpc.response.status_code': '-32602' }],
    ['a result lost to an outage', lost, { 'error.type': 'audit_unavailable' }],
  ])('%s fails its span', (_, context, attributes) =>
    expect(rootOf(context)).toMatchObject({ failed: true, attributes }),
  );

  it('a caller cannot force more spans than its share, or put text in one', () => {
    const roots = spansOf(flood).filter(({ kind }) => kind === 'server');
    expect(roots.length).toBeGreaterThan(0);
    expect(roots.length).toBeLessThanOrEqual(60);
    expect(flooded.server.calls.at(-1).message.params._meta.traceparent).toBe(flood.traceparent);
    expect(receiver.text).not.toContain(CHOSEN);
  });

  it("the log has a failure's trace, and neither its arguments nor a URL's token", () => {
    const { output } = deployment.gatehouse;
    const lineOf = (msg) => JSON.parse(output.split('\n').find((line) => line.includes(msg)));
    expect([codeOf(failure), rootOf(failing).failed]).toEqual(['internal_error', true]);
    expect(lineOf('a check failed')).toMatchObject({
      trace_id: failing.traceId,
      span_id: rootOf(failing).spanId,
      callId: decisionOf(failure).callId,
      err: { type: 'QueryFailedError', code: '22P02', message: expect.stringContaining('uuid') },
    });
    expect(lineOf('a key set was not fetched').cause).toContain('HTTP 500');
    expect(output).not.toContain(CHOSEN);
  });
});
