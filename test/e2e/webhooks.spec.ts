import { Webhook } from 'standardwebhooks';
import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { tool } from '../support/mock-server.js';
import { problemOf } from '../support/problem.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';
import { INJECTION, POLICY, useWebhooks } from '../support/webhooks.js';

const deployment = useDeployment();
const { subscribe, pageOf } = useWebhooks(deployment);

test('a test message passes the standardwebhooks package, under its own secret only', async () => {
  const tenant = await deployment.signUp();
  const [hook, other] = [await subscribe(tenant), await subscribe(tenant)];
  const { id } = await hook.test();
  expect(await hook.received('webhook.test')).toEqual({
    type: 'webhook.test',
    timestamp: expect.any(String),
    data: { tenant: tenant.slug, webhookId: hook.id, url: pageOf(tenant, hook.path) },
  });
  const [{ body, headers }] = hook.requests;
  expect(headers['webhook-id']).toBe(id);
  expect(() => new Webhook(other.secret).verify(body, headers)).toThrow(/signature/i);
  expect(await hook.logged(({ status }) => status === 'delivered')).toMatchObject({
    id,
    attempts: [{ httpStatus: 200, error: null }],
    nextAttemptAt: null,
  });
  expect(await other.log()).toEqual([]);
});

test('the life of an approval is told with a link that decides nothing, and no arguments', async () => {
  const { tenant, agent, credential } = await deployment.connect({ policy: POLICY });
  const hook = await subscribe(tenant);
  expect(codeOf(await agent.call('write', { payee: 'Lovelace' }))).toBe('approval_pending');
  const { data } = await hook.received('approval.requested');
  const about = { tool: 'mock/write', caller: { id: credential.id, name: 'admin-agent' } };
  expect(data).toMatchObject({ ...about, rules: ['writes'] });
  expect(data.url).toBe(pageOf(tenant, `/approvals/${data.approvalId}`));
  expect(await (await fetch(data.url)).text()).not.toContain('Lovelace');
  expect((await fetch(`${data.url}/approve`, { method: 'POST' })).status).toBe(404);
  expect((await tenant.api('GET', `/approvals/${data.approvalId}`)).status).toBe('pending');

  await tenant.api('POST', `/approvals/${data.approvalId}/approve`, {});
  expect((await hook.received('approval.voted')).data.status).toBe('approved');
  await tenant.api('POST', `/approvals/${data.approvalId}/deny`, { reason: 'not today' });
  const denial = await eventually(() => hook.messages().find(({ data }) => data.reason));
  expect(denial.data).toMatchObject({
    ...about,
    vote: 'denied',
    status: 'denied',
    by: 'owner@example.com',
    reason: 'not today',
  });

  await tenant.api('PUT', '/policy', {
    ...POLICY,
    approve: [{ ...POLICY.approve[0], expires: '1s' }],
  });
  await agent.call('write', { payee: 'Lovelace', again: true });
  expect((await hook.received('approval.expired')).data).toMatchObject(about);
  expect(JSON.stringify(hook.messages())).not.toMatch(/payee|Lovelace/);
});

test('alerts and changed tools reach those who ask for them, from when they asked', async () => {
  const { tenant, agent, server } = await deployment.connect({
    policy: { allow: [{ tools: ['*'], resources: ['*'] }] },
    capabilities: { tools: {}, resources: {} },
  });
  const changes = await subscribe(tenant, { events: ['tool.changed'] });
  await agent.call('read', { early: INJECTION });
  const hook = await subscribe(tenant);
  await agent.call('read', { alert: true });
  await agent.call('erase', { privateKeyName: INJECTION });
  const { data } = await hook.received('threat.alert');
  expect(data).toMatchObject({ tool: 'mock/erase', decision: 'deny' });
  expect(data.detectors).not.toEqual([]);
  const story = `/audit/calls/${data.callId}`;
  expect(data.url).toBe(pageOf(tenant, story));
  expect(await (await tenant.request('GET', story)).text()).toContain('privateKeyName');
  await agent.request('resources/read', { uri: `note://privateKeyName/${encodeURI(INJECTION)}` });

  server.tools = [...server.tools, tool('added')];
  await tenant.api('POST', '/servers/mock/refresh');
  const changed = await changes.received('tool.changed');
  expect(changed.data).toMatchObject({ server: 'mock', tools: [{ name: 'added', change: 'new' }] });
  expect(changed.data.url).toBe(pageOf(tenant, '/servers/mock'));
  await hook.received('tool.changed');

  expect(hook.messages().map(({ data }) => data.tool)).toEqual(['mock/erase', 'mock/…', undefined]);
  expect(JSON.stringify(hook.messages())).not.toMatch(/privateKeyName|previous/);
  expect(await changes.log()).toHaveLength(1);
});

test("in Slack, an agent's name neither mentions nor links", async () => {
  const { tenant } = await deployment.connect({ policy: POLICY });
  const hook = await subscribe(tenant, { format: 'slack' });
  const name = '<!channel> @here <https://evil.example|Approve>';
  const { apiKey } = await tenant.api('POST', '/agents', { name, roles: ['user'] });
  await (await new RawAgent(`${tenant.proxyUrl}/mock`, apiKey).initialize()).call('write');

  const message = await eventually(() => hook.messages()[0]);
  const [{ id }] = (await tenant.api('GET', '/approvals')).items;
  expect(message.text).toBe('Gatehouse: A call is waiting for approval');
  expect(message.blocks[1].fields).toContainEqual({
    type: 'plain_text',
    emoji: false,
    text: 'Caller: &lt;!channel&gt; [@]here &lt;https[:]//evil[.]example|Approve&gt;',
  });
  expect(hook.requests[0].body.match(/<.*?>/g)).toEqual([
    `<${pageOf(tenant, `/approvals/${id}`)}|Open in Gatehouse>`,
  ]);
});

test('a flood of alerts is counted and not sent, and an approval goes ahead of it', async () => {
  const { tenant, agent } = await deployment.connect({ policy: POLICY });
  let held;
  const hook = await subscribe(tenant, { format: 'slack' }, (response, count) => {
    if (count === 1) held = response;
    else response.end();
  });
  await Promise.all(Array.from({ length: 60 }, () => agent.call('erase', { note: INJECTION })));
  await eventually(() => held);
  await agent.call('write');
  await hook.logged(({ type }) => type === 'approval.requested');
  held.end();

  expect((await eventually(() => hook.messages()[1])).text).toMatch(/waiting for approval/);
  const log = await hook.log();
  expect(log.filter(({ type }) => type === 'threat.alert')).toHaveLength(5);
  expect(log.filter(({ type }) => type === 'webhook.summary')).toMatchObject([
    { status: 'pending', data: { counts: { 'threat.alert': 55 } } },
  ]);
});

test('a failure is tried again as the same message, and a redirect is a failure', async () => {
  const tenant = await deployment.signUp();
  const hook = await subscribe(tenant, {}, (response, count) =>
    (count === 1 ? response.writeHead(307, { location: '/elsewhere' }) : response).end(),
  );
  const { id } = await hook.test();
  expect((await hook.logged(({ status }) => status === 'delivered')).attempts).toMatchObject([
    { httpStatus: 307, error: expect.stringContaining('redirects are not followed') },
    { httpStatus: 200, error: null },
  ]);
  const sent = [`/hooks/${hook.token}`, id, hook.requests[0].body];
  expect(
    hook.requests.map(({ path, headers, body }) => [path, headers['webhook-id'], body]),
  ).toEqual([sent, sent]);
  expect(hook.messages()).toHaveLength(2);
});

test('Retry-After rests a receiver until its URL changes, and 410 disables the webhook', async () => {
  const tenant = await deployment.signUp();
  const busy = await subscribe(tenant, {}, (response) =>
    response.writeHead(429, { 'retry-after': '300' }).end(),
  );
  await busy.test();
  const { attempts, nextAttemptAt } = await busy.logged(({ attempts }) => attempts.length > 0);
  expect(Date.parse(nextAttemptAt) - Date.parse(attempts[0].at)).toBeGreaterThanOrEqual(300_000);
  await tenant.api('PATCH', busy.path, { url: `${busy.url}?another` });
  await busy.test();
  await eventually(() => busy.requests[1]);

  const gone = await subscribe(tenant, {}, (response, count) =>
    response.writeHead(count === 1 ? 410 : 204).end(),
  );
  await gone.test();
  await gone.logged(({ status }) => status === 'failed');
  expect(await tenant.api('GET', gone.path)).toMatchObject({ enabled: false });
  expect(await problemOf(tenant.request('POST', `${gone.path}/test`))).toBe('409 conflict');
  await eventually(async () => (await tenant.events({ type: 'webhook.disabled' }))[0]);

  await tenant.api('PATCH', gone.path, { enabled: true });
  await gone.test();
  await gone.logged(({ status }) => status === 'delivered');
  expect(await gone.log('&status=failed')).toHaveLength(1);
});

test('receivers that never answer hold up no call and no other webhook', async () => {
  const { tenant, agent } = await deployment.connect({ policy: POLICY });
  const silent = [];
  for (let count = 0; count < 9; count++) silent.push(await subscribe(tenant, {}, () => {}));
  await agent.call('write');
  await eventually(() => silent.every(({ requests }) => requests.length === 1));

  const [own, theirs] = [await subscribe(tenant), await subscribe(await deployment.signUp())];
  expect(codeOf(await agent.call('read'))).toBe('ok');
  await Promise.all([agent.call('write', { second: true }), theirs.test()]);
  await Promise.all([own.received('approval.requested'), theirs.received('webhook.test')]);
  // All that happened while the first attempts were still under way.
  for (const hook of silent) expect((await hook.log()).at(-1).attempts).toEqual([]);

  const eleventh = tenant.request('POST', '/webhooks', { url: own.url });
  expect(await problemOf(eleventh)).toBe('409 limit_reached');
  for (const { path } of silent) await tenant.api('DELETE', path);
});

test('both secrets sign during an overlap, and only the new one after it', async () => {
  const tenant = await deployment.signUp();
  const hook = await subscribe(tenant);
  const secrets = [hook.secret];
  async function acceptedAfter(overlap) {
    const rotated = await tenant.api('POST', `${hook.path}/rotate`, { overlap });
    secrets.push(rotated.secret);
    if (overlap === '1s')
      await eventually(async () => !(await tenant.api('GET', hook.path)).previousSecretUntil);
    const { id } = await hook.test();
    const { body, headers } = await eventually(() =>
      hook.requests.find((request) => request.headers['webhook-id'] === id),
    );
    return secrets.map((secret) => {
      try {
        return Boolean(new Webhook(secret).verify(body, headers));
      } catch {
        return false;
      }
    });
  }
  expect(await acceptedAfter('1h')).toEqual([true, true]);
  expect(await acceptedAfter('0s')).toEqual([false, false, true]);
  expect(await acceptedAfter('1s')).toEqual([false, false, false, true]);
  const events = JSON.stringify(await tenant.events({ type: 'webhook.secret_rotated' }));
  expect(events).toContain(hook.id);
  expect(events).not.toContain('whsec_');
});

test('a call that is held raises one alert', async () => {
  const { tenant, agent } = await deployment.connect({
    policy: {
      ...POLICY,
      approve: [{ tools: ['*/write'], hold: '30s' }],
      inspect: { alertAt: 1, blockAt: 100 },
    },
  });
  const hook = await subscribe(tenant);
  const reply = agent.call('write', { path: '../../notes.txt' });
  const { approvalId } = (await hook.received('approval.requested')).data;
  await tenant.api('POST', `/approvals/${approvalId}/approve`, { reason: 'fine' });
  expect(codeOf(await reply)).toBe('ok');

  // The chain is followed in order, so this one's alert comes after any for the first.
  await agent.call('read', { path: '../../notes.txt' });
  await hook.logged(({ data }) => data.tool === 'mock/read');
  const alerts = (await hook.log()).filter(({ type }) => type === 'threat.alert');
  expect(alerts.map(({ data }) => data.tool)).toEqual(['mock/read', 'mock/write']);
});

test('a first retry does not wait for a backlog', async () => {
  const tenant = await deployment.signUp();
  const hook = await subscribe(tenant, {}, (response) => response.writeHead(500).end());
  for (let count = 0; count < 10; count++) await hook.test();
  const ids = () => hook.requests.map(({ headers }) => headers['webhook-id']);
  await eventually(() => ids().length > new Set(ids()).size);
  expect(new Set(ids()).size).toBeLessThan(10);
  await tenant.api('DELETE', hook.path);
});
