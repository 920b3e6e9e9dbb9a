import { readFileSync } from 'node:fs';
import request from 'supertest';
import { useDeployment } from '../support/deployment.js';
import { operate } from '../support/operator.js';

const deployment = useDeployment();

const ROLES = ['owner', 'admin', 'deployer', 'approver', 'auditor'];
const PUBLIC = [
  'GET /healthz',
  'GET /readyz',
  'GET /v1/installation',
  'GET /v1/me',
  'POST /v1/tenants',
  'GET /v1/tenants/{slug}/visit',
  'GET /v1/tenants/{slug}/session',
  'GET /v1/tenants/{slug}/session/csrf-token',
  'DELETE /v1/tenants/{slug}/session',
];

/** Written out here, and not read from the routes, so that a wrong declaration fails. */
function rolesFor(method, path) {
  if (path === '' || path === '/session') return ROLES;
  if (path === '/login-provider' && method !== 'GET') return ['owner'];
  if (path === '/provisioning' && method === 'DELETE') return ['owner'];
  if (['/erasures', '/scim-tokens'].includes(path) && method === 'POST') return ['owner'];
  if (method === 'DELETE') return ['owner', 'admin'];
  if (path.startsWith('/approvals'))
    return ['owner', 'admin', 'approver', ...(method === 'GET' ? ['auditor'] : [])];
  if (path.startsWith('/policy'))
    return ['owner', 'admin', 'deployer', ...(method === 'GET' ? ['auditor'] : [])];
  if (method === 'GET' || /^\/(audit|reports)/.test(path)) return ['owner', 'admin', 'auditor'];
  return ['owner', 'admin'];
}

const openApi = JSON.parse(readFileSync('docs/openapi.json', 'utf8'));
const routes = Object.entries(openApi.paths).flatMap(([path, methods]) =>
  Object.keys(methods).map((method) => [method.toUpperCase(), path]),
);
const ofOperator = routes.filter(([, path]) => path.startsWith('/v1/operator/'));
const guarded = routes.filter(
  (route) => !PUBLIC.includes(route.join(' ')) && !ofOperator.includes(route),
);

let ours, theirs, keys, agentKey;
beforeAll(async () => {
  [ours, theirs] = await Promise.all([deployment.connect(), deployment.connect()]);
  keys = { owner: ours.tenant.apiKey };
  for (const role of ROLES.slice(1))
    keys[role] = (
      await ours.tenant.api('POST', '/members', { email: `${role}@example.com`, role })
    ).apiKey;
  agentKey = (await ours.tenant.addAgent('owner', 'admin')).apiKey;
});

function send(method, path, key?) {
  const pending = request(deployment.gatehouse.apiUrl)[method.toLowerCase()](path);
  return key ? pending.auth(key, { type: 'bearer' }) : pending;
}

test('docs/openapi.json is current (run `npm run openapi` if not), and has a page', async () => {
  expect((await send('GET', '/openapi.json')).body).toEqual(openApi);
  await send('GET', '/docs').expect(200).expect('content-type', /html/);
  expect(guarded.length).toBeGreaterThan(30);
});

test.each(guarded)('%s %s lets in its roles and nobody else', async (method, template) => {
  const path = template.replace('{slug}', ours.tenant.slug).replace(/\{\w+\}/g, 'missing');
  const expectProblem = async (key, status, code) => {
    const response = await send(method, path, key).expect(
      'content-type',
      /^application\/problem\+json/,
    );
    expect([response.status, response.body.code]).toEqual([status, code]);
  };
  await expectProblem(undefined, 401, 'unauthenticated');
  await expectProblem(`${keys.owner.slice(0, -8)}AAAAAAAA`, 401, 'unauthenticated');
  await expectProblem(theirs.tenant.apiKey, 404, 'not_found');
  await expectProblem(agentKey, 403, 'forbidden');

  const allowed = rolesFor(method, template.replace('/v1/tenants/{slug}', ''));
  for (const role of ROLES) {
    if (allowed.includes(role))
      expect([200, 201, 202, 204, 400, 404]).toContain(
        (await send(method, path, keys[role])).status,
      );
    else await expectProblem(keys[role], 403, 'forbidden');
  }
});

test.each(ofOperator)("%s %s tells nothing without the operator's token", async (method, path) => {
  const answers = [];
  for (const slug of [ours.tenant.slug, 'missing'])
    for (const key of [undefined, 'undefined', keys.owner])
      answers.push((await send(method, path.replace('{tenant}', slug), key).expect(401)).body);
  expect(answers).toEqual(answers.map(() => answers[0]));
  expect(answers[0].detail).toContain('needs');
});

test('a suspended tenant can only read', async () => {
  const { slug, apiKey } = await deployment.signUp();
  await operate(deployment, 'POST', `/${slug}/suspend`, { reason: 'a drill' });
  const open = [];
  for (const [method, template] of guarded.filter(([method]) => method !== 'GET')) {
    const path = template.replace('{slug}', slug).replace(/\{\w+\}/g, 'missing');
    if ((await send(method, path, apiKey)).body.code !== 'tenant_suspended')
      open.push(`${method} ${template.replace('/v1/tenants/{slug}', '')}`);
  }
  expect(open).toEqual([
    ...['check', 'explain', 'access', 'replay', 'raise-limit', 'suggest'].map(
      (trial) => `POST /policy/${trial}`,
    ),
    ...['POST /audit/verifications', 'POST /reports', 'POST /session'],
  ]);
});

test("another tenant's ids are not found under our own slug", async () => {
  await theirs.tenant.api('PUT', '/policy', {
    allow: [{}],
    approve: [{ tools: ['*/write'], hold: '0s' }],
  });
  await theirs.agent.call('read');
  await theirs.agent.call('write');
  const first = async (path) => (await theirs.tenant.api('GET', path)).items[0];
  const ids = {
    members: (await first('/members')).id,
    issuers: (
      await theirs.tenant.api('POST', '/issuers', {
        issuer: 'x',
        audience: 'y',
        secret: 'x'.repeat(32),
      })
    ).id,
    approvals: (await first('/approvals')).id,
    webhooks: (await theirs.tenant.api('POST', '/webhooks', { url: theirs.server.url })).id,
    'siem-destinations': (
      await theirs.tenant.api('POST', '/siem-destinations', { url: theirs.server.url })
    ).id,
    'report-schedules': (
      await theirs.tenant.api('POST', '/report-schedules', { format: 'csv', frequency: 'daily' })
    ).id,
    erasures: (
      await theirs.tenant.api('POST', '/erasures', { email: 'a@example.com', reason: 'asked' })
    ).id,
    'scim-tokens': (await theirs.tenant.api('POST', '/scim-tokens')).id,
    agents: theirs.credential.id,
    callers: theirs.credential.id,
    'api-keys': theirs.credential.keyId,
    calls: (await first('/audit/events?type=tool.call')).callId,
    verifications: (await theirs.tenant.runJob('/audit/verifications')).id,
    reports: (await theirs.tenant.runJob('/reports', { format: 'csv' })).id,
  };
  // Linking takes two providers, so upstream-accounts.spec.ts tries an account's id. homes.spec.ts tries a home's.
  const byId = guarded.filter(([, template]) =>
    /(?<!(?:accounts|homes)\/)\{(id|keyId|callId)\}/.test(template),
  );
  expect(byId.length).toBeGreaterThan(10);
  for (const [method, template] of byId) {
    const path = template
      .replace('{slug}', ours.tenant.slug)
      .replace(/([\w-]+)\/\{\w+\}/, (_all, kind) => `${kind}/${ids[kind]}`);
    expect(path).not.toContain('undefined');
    expect([method, path, (await send(method, path, keys.owner)).status]).toEqual([
      method,
      path,
      404,
    ]);
  }
});
