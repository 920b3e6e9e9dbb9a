import { X509Certificate } from 'node:crypto';
import { eventually } from '../../tools/harness/program.js';
import { inDays, makeCa } from '../support/certificates.js';
import { useDeployment } from '../support/deployment.js';
import { useHttpsServers } from '../support/https-server.js';
import { RawAgent, textOf } from '../support/raw-agent.js';
import { age, retired } from '../support/rotation.js';
import { useWebhooks } from '../support/webhooks.js';

const TYPE = 'server.certificate_expiring';
const deployment = useDeployment({ GATEHOUSE_RECHECK_INTERVAL: '1s' }, 'postgres');
const { subscribe, pageOf } = useWebhooks(deployment);
const serve = useHttpsServers();
const ca = makeCa();
const DEMANDING = { ...ca.server(), ca: ca.cert, requestCert: true };

test('the key is in no answer, event, log or row, and outlives a rotation of the data key', async () => {
  const [tenant, { url }] = await Promise.all([deployment.signUp(), serve(DEMANDING)]);
  const client = ca.intermediate().client();
  const tls = { ca: ca.cert, ...client };
  const added = await tenant.api('POST', '/servers', { name: 'erp', url, tls });
  const fingerprint = new X509Certificate(client.cert).fingerprint256;
  expect(added.tls).toMatchObject({
    ca: [{ subject: 'CN=Test Root CA' }],
    cert: [
      { subject: 'CN=gatehouse', issuer: 'CN=Test Issuing CA', fingerprint },
      { subject: 'CN=Test Issuing CA' },
    ],
  });
  await tenant.api('POST', '/keys/data/rotate');
  await age(deployment, tenant, '2 hours');
  await retired(tenant, 'data');
  const { apiKey } = await tenant.addAgent('admin');
  const agent = await new RawAgent(added.proxyUrl, apiKey).initialize();
  expect(textOf(await agent.call('whoami'))).toBe('gatehouse');
  const rows = await deployment.asSuperuser(
    `SELECT s::text, encode(sealed_target, 'escape') FROM servers s`,
  );

  await tenant.api('PATCH', '/servers/erp', { tls: ca.client({ name: 'renewed' }) });
  expect(textOf(await agent.call('whoami'))).toBe('renewed');
  const events = await tenant.events();
  const ofType = (wanted) => events.find(({ type }) => type === wanted);
  expect(ofType('server.created').server.tls).toEqual(added.tls);
  expect(ofType('server.credential_rotated').credentials).toEqual(['tls.cert', 'tls.key']);
  const all = JSON.stringify([added, rows, events, deployment.output()]);
  expect(all).not.toContain(client.key.split('\n')[2]);
});

test('each certificate that is about to expire is announced once', async () => {
  const ending = (name) => ca.client({ name, from: inDays(-300), until: inDays(10) });
  const tenant = await deployment.signUp();
  const hook = await subscribe(tenant);
  const { url } = await serve(DEMANDING);
  const tls = { ca: ca.cert, ...ending('first') };
  await tenant.api('POST', '/servers', { name: 'erp', url, tls });

  const view = await tenant.api('GET', '/servers/erp');
  const [{ subject, fingerprint, expiresAt }] = view.tls.cert;
  expect(view).toMatchObject({
    tls: { expiry: 'soon' },
    warnings: [`the certificate CN=first in tls.cert expires on ${expiresAt}`],
  });
  expect((await hook.received(TYPE)).data).toEqual({
    ...{ tenant: tenant.slug, url: pageOf(tenant, '/servers/erp') },
    ...{ server: 'erp', field: 'cert', subject, fingerprint, expiresAt },
  });

  const checks = new Set();
  await eventually(
    async () => checks.add((await tenant.api('GET', '/servers/erp')).checkedAt).size > 2,
  );
  await tenant.api('PATCH', '/servers/erp', { tls: ending('second') });
  await eventually(() => hook.messages().some(({ data }) => data.subject === 'CN=second'));
  const events = await tenant.events({ type: TYPE });
  expect(events.map(({ certificate }) => certificate.subject).sort()).toEqual([
    'CN=first',
    'CN=second',
  ]);
  expect((await tenant.api('GET', '/overview')).alerts).toMatchObject([
    { type: TYPE, server: 'erp' },
    { type: TYPE, server: 'erp' },
  ]);
});
