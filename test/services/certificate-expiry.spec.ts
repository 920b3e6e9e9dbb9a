import { eventually } from '../../tools/harness/program.js';
import { inDays, makeCa } from '../support/certificates.js';
import { useDeployment } from '../support/deployment.js';
import { useHttpsServers } from '../support/https-server.js';
import { useWebhooks } from '../support/webhooks.js';

const TYPE = 'server.certificate_expiring';
const deployment = useDeployment({ GATEHOUSE_RECHECK_INTERVAL: '1s' }, 'embedded');
const { subscribe, pageOf } = useWebhooks(deployment);
const serve = useHttpsServers();
const ca = makeCa();
const DEMANDING = { ...ca.server(), ca: ca.cert, requestCert: true };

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
    warnings: [`the client certificate CN=first expires on ${expiresAt}`],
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
