import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { eventually } from '../../tools/harness/program.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { acceptChanges } from '../support/changes.js';
import { DAY } from '../support/clock.js';
import { Company } from '../support/company.js';
import { serveOnLoopback } from '../support/loopback.js';
import { mint, newKey, SECRET, startProvider } from '../support/mock-provider.js';
import { MockServer, tool } from '../support/mock-server.js';
import { OauthClient } from '../support/oauth-client.js';
import { operate } from '../support/operator.js';
import { codeOf, RawAgent, StatelessAgent, textOf } from '../support/raw-agent.js';
import { MACHINE, UpstreamProvider } from '../support/upstream-provider.js';
import { INJECTION } from '../support/webhooks.js';
import { shopServer } from './shop-server.js';

const string = { type: 'string' };
const takes = (properties, required?) => ({
  inputSchema: { type: 'object', properties, required },
});

const TOOLS = [
  tool('find_order', { ...takes({ id: string }), annotations: { readOnlyHint: true } }),
  tool('refund', {
    description: 'Pays an order back. Größe, 注文 and "quotes" stay as they are.',
    ...takes(
      {
        order: string,
        currency: { enum: ['USD', 'CHF', 'EUR'] },
        amount: { type: ['number', 'integer'], minimum: 0 },
      },
      ['order', 'currency', 'amount'],
    ),
    outputSchema: { type: 'object', required: ['z', 'a'] },
  }),
  tool('query', takes({ sql: string }, ['sql'])),
  tool('export', takes({ path: string, command: string, url: string, to: string, branch: string })),
  ...['browse', 'mail', 'plan', 'apply', 'drop', 'report'].map((name) => tool(name)),
  tool('stock', { description: 'Counts the stock.' }),
];

const POLICY = `# Comments and layout are stored too.
version: 1
mode: enforce
allow:
  - { name: staff, roles: [user, admin], tools: ['*'] }
  - { name: lookers, roles: [guest], annotations: { readOnly: true }, when: caller.name != "" }
  - { name: handbook, resources: ['shop/file:///handbook/*'], prompts: ['shop/*'] }
deny:
  - { name: no-drops, tools: [shop/drop] }
  - { name: try-no-plans, tools: [shop/plan], mode: observe }
require:
  - name: read-only-sql
    tools: [shop/query]
    arguments:
      sql: { sql: { statements: [select, show, describe, explain] } }
  - name: exports
    tools: [shop/export]
    arguments:
      path: { path: { within: [/srv/exports], except: ['**/*.pem'] }, optional: true }
      command: { command: { programs: [ls] }, optional: true }
      url: { url: { hosts: ['*.example.com'], schemes: [https] }, optional: true }
      to: { email: { domains: [example.com] }, optional: true }
      branch: { oneOf: ['release/*'], noneOf: [release/old], ignoreCase: true, optional: true }
approve:
  - name: large-refunds
    tools: [shop/refund]
    when: args.amount > 100
    quorum: 2
    approvers: { groups: [finance] }
    expires: 30d
    hold: 0s
  - { name: quick, tools: [shop/export], when: has(args.all), approvers: { login: oidc }, expires: 1s, hold: 0s }
labels:
  private: [shop/find_order]
  untrusted: [shop/browse]
flows:
  - { name: no-way-out, after: { labels: [untrusted, private] }, within: 8h, tools: [shop/mail] }
  - { name: plan-first, tools: [shop/apply], requires: { tools: [shop/plan] } }
limits:
  perCaller: 6000/min
  perTool: 600/min
  tools: { shop/report: 2/d }
inspect: { alertAt: 30, blockAt: 70, secrets: redact, observe: [shop/mail] }
tests:
  - { roles: [user], tool: shop/query, arguments: { sql: SELECT 1 }, expect: allow }
  - { roles: [user], tool: shop/query, arguments: { sql: DROP TABLE t }, expect: deny, rule: read-only-sql }
  - { roles: [user], tool: shop/mail, after: [shop/browse, shop/find_order], expect: deny }
`;

const refund = (order) => ({ order, currency: 'EUR', amount: 250 });

/** Calls whose outcome must stay the same, by an agent with no flow marks. */
const CALLS = [
  ...[
    'SELECT id, total FROM orders WHERE total > 10 ORDER BY id LIMIT 5',
    'SELECT `id` FROM `orders` LIMIT 1, 2',
    `SELECT data->>'name', id::text FROM "Orders" WHERE name ILIKE 'a%'`,
    'WITH big AS (SELECT * FROM orders) SELECT count(*) FROM big; SELECT 2',
    'SHOW TABLES',
    'DESCRIBE orders',
    'EXPLAIN SELECT 1',
  ].map((sql) => ['query', { sql }, 'ok']),
  ...['DELETE FROM orders', 'SELECT 1; DROP TABLE orders', 'SELECT pg_sleep(9)'].map((sql) => [
    'query',
    { sql },
    'argument_not_allowed',
  ]),
  ['refund', { ...refund('small'), amount: 5 }, 'ok'],
  ['refund', { ...refund('small'), currency: 'GBP' }, 'schema_mismatch'],
  ['refund', { order: 'small', amount: 5 }, 'schema_mismatch'],
  ['export', { path: '/srv/exports/a', command: 'ls', url: 'https://a.example.com/' }, 'ok'],
  ['export', { to: 'a@example.com', branch: 'Release/new' }, 'ok'],
  ...[
    { path: '/srv/exports/a.pem' },
    { command: 'rm a' },
    { url: 'https://example.org/' },
    { to: 'a@example.org' },
    { branch: 'release/old' },
  ].map((args) => ['export', args, 'argument_not_allowed']),
  ['drop', {}, 'tool_not_allowed'],
  ['apply', {}, 'flow_not_allowed'],
  ['stock', {}, 'tool_changed'],
];

const STDIO_SERVER = `console.error('the ledger is open');
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  const answer = {
    initialize: { result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'ledger', version: '1' } } },
    'tools/list': { result: { tools: [{ name: 'sum', inputSchema: { type: 'object' } }] } },
  }[method] ?? { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

const happened = (tenant, type) => eventually(async () => (await tenant.events({ type }))[0]);
const portOf = (url) => new URL(url).port;

/** A tenant with a past: retention has erased its first details, a restore lost records, and it is on hold. */
export async function tellOfArchive(site) {
  const { gatehouse, clock } = site;
  clock.set(-500 * DAY);
  await site.start();
  const tenant = await Tenant.signUp(gatehouse.apiUrl, 'archive');
  await tenant.addAgent('user');
  await tenant.download({ format: 'csv' });
  await gatehouse.stop();

  clock.set(0);
  await site.query(`UPDATE tenants SET tidied_at = now() - interval '2 days'`);
  await site.start();
  await happened(tenant, 'report.deleted');
  await tenant.download({ format: 'evidence' });
  await gatehouse.stop();

  const restore = await site.backUp();
  await site.start();
  await tenant.addAgent('lost');
  await tenant.download({ format: 'evidence' });
  await gatehouse.stop();
  await restore();
  await gatehouse.run(['recover', '--reason', 'the disk failed']).succeeds();

  await site.start();
  await tenant.api('PATCH', '/retention', { days: 184, legalHold: 'case 17' });
  await eventually(async () => (await tenant.verify()).status === 'gap');
  return tenant;
}

export async function tellOfSuspended(site) {
  const tenant = await Tenant.signUp(site.gatehouse.apiUrl, 'suspended');
  await operate(site, 'PATCH', '/suspended/quotas', { rate: '5/s', servers: 3 });
  for (const verb of ['suspend', 'resume', 'suspend'])
    await operate(site, 'POST', `/suspended/${verb}`, { reason: 'unpaid' });
  return tenant;
}

/** A tenant at work, with every feature in use. Returns what a test must know to go on with it. */
export async function tellOfShop(site) {
  const tenant = await Tenant.signUp(site.gatehouse.apiUrl, 'shop');
  const servers = await addServers(site, tenant);
  const calls = await makeCalls(tenant);
  const receivers = await addReceivers(site, tenant);
  const people = await addPeople(site, tenant);
  const approvals = await askForApprovals(tenant, calls.agent);
  const issuers = await addIssuers(site, tenant);
  await changeAndRemove(tenant);

  for (const purpose of ['audit', 'checkpoint'])
    await tenant.api('POST', `/keys/${purpose}/rotate`);
  await tenant.api('PUT', '/keys/audit/schedule', { every: '90d' });
  await tenant.api('POST', '/report-schedules', { format: 'evidence', frequency: 'monthly' });
  for (const format of ['jsonl', 'csv', 'pdf', 'ocsf']) await tenant.download({ format });
  await tenant.verify();
  return {
    tenant,
    facts: {
      ports: {
        shop: portOf(servers.shop.url),
        ...receivers.ports,
        ...people.ports,
        ...issuers.ports,
      },
      tools: servers.shop.tools,
      serverToken: servers.token,
      calls: CALLS,
      ...calls.facts,
      ...receivers.facts,
      ...people.facts,
      ...issuers.facts,
      approvals,
    },
  };
}

async function addServers(site, tenant) {
  const shop = site.keep(await MockServer.start(shopServer([...TOOLS])));
  const token = `Bearer ${randomUUID()}`;
  await tenant.api('POST', '/servers', {
    name: 'shop',
    url: shop.url,
    headers: { authorization: 'Bearer the-first-throwaway-token' },
    timeout: '20s',
  });
  await tenant.api('PATCH', '/servers/shop', { headers: { authorization: token } });
  await tenant.api('PUT', '/servers/shop/tools/plan/annotations', { readOnly: true });
  for (const description of ['Counts the stock, by shelf.', 'Counts the stock, by weight.']) {
    if (shop.tools.at(-1) !== TOOLS.at(-1)) await acceptChanges(tenant, 'shop');
    shop.tools.splice(-1, 1, tool('stock', { description, ...takes({}, ['shelf', 'aisle']) }));
    await tenant.api('POST', '/servers/shop/refresh');
  }

  writeFileSync(`${site.mount}/ledger.cjs`, STDIO_SERVER);
  await tenant.api('POST', '/servers', {
    name: 'ledger',
    command: 'node',
    args: [`${site.mount}/ledger.cjs`],
    sandbox: { read: [site.mount] },
    env: { LEDGER_TOKEN: 'a-throwaway-token-of-the-ledger' },
  });
  await eventually(async () => (await tenant.api('GET', '/servers/ledger/stderr')).items[0]);
  await tenant.api('PATCH', '/servers/ledger', { enabled: false, validation: 'warn' });

  await tenant.api('PUT', '/policy', POLICY);
  await tenant.api('PUT', '/policy', { mode: 'observe', inspect: { secrets: 'withhold' } });
  await tenant.api('POST', '/policy/rollback', { version: 2 });
  return { shop, token };
}

async function makeCalls(tenant) {
  const add = (name) => tenant.api('POST', '/agents', { name, roles: ['user'] });
  const [clerk, marked, revoked] = [await add('clerk'), await add('marked'), await add('revoked')];
  const agentOf = ({ apiKey }) => new RawAgent(`${tenant.proxyUrl}/shop`, apiKey).initialize();
  const agent = await agentOf(clerk);
  for (const [name, args, outcome] of CALLS)
    expect([name, args, codeOf(await agent.call(name, args))]).toEqual([name, args, outcome]);
  await agent.request('resources/read', { uri: 'file:///handbook/returns' });
  await agent.request('resources/subscribe', { uri: 'file:///handbook/returns' });
  await agent.request('prompts/get', { name: 'greet' });
  await agent.send('{');

  const other = await agentOf(marked);
  for (const name of ['find_order', 'browse', 'plan', 'report', 'report', 'report'])
    await other.call(name);
  await other.call('mail', { password: 'not-a-real-password', text: INJECTION });

  const last = await agentOf(revoked);
  await last.call('browse', { answer: INJECTION });
  await tenant.api('DELETE', `/callers/${revoked.id}/flow`, { reason: 'checked' });
  await tenant.api('DELETE', `/api-keys/${revoked.keyId}`);
  await last.call('browse');
  const rotated = await tenant.api('POST', `/api-keys/${clerk.keyId}/rotate`, {
    overlap: '90d',
    expiresIn: '3650d',
  });
  const keys = { clerk, rotated, marked, revoked };
  return { agent, facts: { agents: keys } };
}

async function askForApprovals(tenant, agent) {
  const voters = [];
  for (const name of ['first', 'second']) {
    const member = { email: `${name}@example.com`, role: 'approver', groups: ['finance'] };
    voters.push((await tenant.api('POST', '/members', member)).apiKey);
  }
  const ask = async (order, ...verbs) => {
    await agent.call('refund', refund(order));
    const { items } = await tenant.api('GET', '/approvals?status=pending');
    const { id } = items.find((approval) => approval.arguments.order === order);
    for (const [place, verb] of verbs.entries()) {
      const path = `/approvals/${id}/${verb}`;
      const { status } = await tenant.request('POST', path, { reason: 'checked' }, voters[place]);
      expect(status).toBe(200);
    }
    return { id, arguments: refund(order) };
  };
  await ask('used', 'approve', 'approve');
  expect(codeOf(await agent.call('refund', refund('used')))).toBe('ok');
  await agent.call('export', { all: true });
  await happened(tenant, 'approval.expired');
  return {
    approved: await ask('approved', 'approve', 'approve'),
    pending: await ask('pending', 'approve'),
    denied: await ask('denied', 'deny'),
    secondVoter: voters[1],
  };
}

async function addReceivers(site, tenant) {
  const { origin } = site.keep(await serveOnLoopback((_request, response) => response.end()));
  const path = `/hooks/${randomUUID()}`;
  const webhook = await tenant.api('POST', '/webhooks', { url: origin + path });
  const { secret } = await tenant.api('POST', `/webhooks/${webhook.id}/rotate`, { overlap: '90d' });
  await tenant.api('POST', `/webhooks/${webhook.id}/test`);
  const slack = await tenant.api('POST', '/webhooks', { url: `${origin}/slack`, format: 'slack' });
  await tenant.api('PATCH', `/webhooks/${slack.id}`, { enabled: false });

  const siem = { path: '/siem', token: `Splunk ${randomUUID()}` };
  await tenant.api('POST', '/siem-destinations', {
    url: origin + siem.path,
    headers: { authorization: siem.token },
  });
  return {
    ports: { receiver: portOf(origin) },
    facts: { siem, webhook: { id: webhook.id, path, secrets: [secret, webhook.secret] } },
  };
}

async function addPeople(site, tenant) {
  const groups = {
    staff: { roles: ['user'] },
    security: { memberRole: 'admin', roles: ['admin'], approverGroups: ['finance'] },
  };
  const company = site.keep(await Company.connect(tenant, { groups }));
  const upstream = await new UpstreamProvider().start();
  site.keep({ stop: () => upstream.http.close().closeAllConnections() });
  const refreshTokens = {};
  for (const { provider } of [company, upstream])
    provider.on('refresh_token.saved', ({ accountId, jti }) => (refreshTokens[accountId] = jti));

  const notes = site.keep(await MockServer.start(upstream.protecting()));
  const { auth } = await tenant.api('POST', '/servers', {
    name: 'notes',
    url: notes.url,
    auth: { type: 'personal' },
  });
  await tenant.api('POST', '/servers', {
    name: 'machine',
    url: notes.url,
    auth: { type: 'client_credentials', ...MACHINE },
  });

  await tenant.api('POST', '/keys/token/rotate', { retireNow: true });
  const client = new OauthClient(tenant);
  const join = async (name, group) => {
    const browser = company.browserOf(name, { groups: [group] });
    browser.origins.push(upstream.issuer);
    const pair = `who=${name}-at-notes`;
    browser.cookies.set('upstream', { origin: upstream.issuer, path: '/', pair });
    const tokens = await client.authorize(browser);
    await browser.submit(await browser.visit(auth.linkUrl), {});
    const agent = new StatelessAgent(`${tenant.proxyUrl}/notes`, tokens.access_token);
    expect(textOf(await agent.call('read'))).toBe(`${name}-at-notes`);
    return { browser, tokens };
  };
  const admin = await join('admin', 'security');
  await client.revoke((await client.authorize(admin.browser)).refresh_token);
  for (const name of ['erased', 'leaver', 'returner']) {
    await join(name, 'staff');
    await tenant.api('POST', '/people/offboard', { email: `${name}@example.com`, reason: 'left' });
  }
  await tenant.api('POST', '/people/reinstate', { email: 'returner@example.com' });
  await tenant.runJob('/erasures', { email: 'erased@example.com', reason: 'request 1' });
  await (await company.signIn('visitor', { groups: ['security'] })).request('DELETE', '/session');

  const cookie = [...admin.browser.cookies.values()]
    .filter(({ origin }) => origin === site.gatehouse.apiUrl)
    .map(({ pair }) => pair)
    .join('; ');
  return {
    ports: {
      company: portOf(company.issuer),
      upstream: portOf(upstream.issuer),
      notes: portOf(notes.url),
    },
    facts: {
      notesTools: notes.tools,
      machine: MACHINE,
      login: {
        cookie,
        clientId: client.id,
        refreshToken: admin.tokens.refresh_token,
        claims: { sub: 'admin', ...company.accounts.get('admin') },
        atCompany: { secret: company.settings.clientSecret, refreshToken: refreshTokens.admin },
        atNotes: { refreshToken: refreshTokens['admin-at-notes'] },
      },
    },
  };
}

async function addIssuers(site, tenant) {
  const key = newKey();
  const provider = site.keep(await startProvider(key));
  const audience = 'gatehouse-proxy';
  const add = (issuer, rest = {}) => tenant.api('POST', '/issuers', { issuer, audience, ...rest });
  await add('https://shared.example', { secret: SECRET, roleMap: { admin: ['user'] } });
  await add('https://pasted.example', { jwks: { keys: [key.jwk] } });
  await add(provider.url);

  const exp = Math.floor((Date.now() + DAY / 2) / 1000);
  const tokens = [
    mint(SECRET, { iss: 'https://shared.example', exp }),
    mint(key, { iss: 'https://pasted.example', exp }),
    provider.mint({ exp }),
  ];
  const suspended = mint(key, { iss: 'https://pasted.example', sub: 'suspended', exp });
  for (const token of [...tokens, suspended])
    expect(codeOf(await new StatelessAgent(`${tenant.proxyUrl}/shop`, token).call('plan'))).toBe(
      'ok',
    );
  const { caller } = await eventually(async () =>
    (await tenant.events({ tool: 'shop/plan' })).find(
      (event) => event.caller?.name === 'suspended',
    ),
  );
  await tenant.api('POST', `/callers/${caller.id}/suspend`, { reason: 'under review' });
  return {
    ports: { issuer: portOf(provider.url) },
    facts: { issuers: { tokens, suspended, jwks: { keys: [key.jwk] } } },
  };
}

/** For the events that only a change or a removal leaves. */
async function changeAndRemove(tenant) {
  const { url } = await tenant.api('GET', '/servers/shop');
  const things = {
    '/members': [{ email: 'passing@example.com', role: 'auditor' }, { role: 'deployer' }],
    '/agents': [{ name: 'passing', roles: ['user'] }, { roles: ['guest'] }],
    '/issuers': [{ issuer: 'passing', audience: 'a', secret: SECRET }, { replay: 'single-use' }],
    '/webhooks': [{ url }, { description: 'passing' }],
    '/siem-destinations': [{ url, format: 'splunk_hec' }, { enabled: false }],
    '/report-schedules': [{ format: 'pdf', frequency: 'weekly' }, { enabled: false }],
    '/servers': [{ name: 'passing', url }, { enabled: false }],
  };
  for (const [path, [created, changed]] of Object.entries(things)) {
    const { id } = await tenant.api('POST', path, created);
    const one = `${path}/${path === '/servers' ? created.name : id}`;
    await tenant.api('PATCH', one, changed);
    await tenant.api('DELETE', one);
  }
  const { id, apiKey } = await tenant.addAgent('user');
  await tenant.api('POST', '/api-keys', { agentId: id, expiresIn: '1s' });
  await new StatelessAgent(`${tenant.proxyUrl}/shop`, apiKey).call('refund', refund('void'));
  for (const verb of ['suspend', 'resume', 'suspend'])
    await tenant.api('POST', `/callers/${id}/${verb}`, {});
}
