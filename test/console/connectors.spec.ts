import { startConnector } from '../support/connector.js';
import { button, expectAccessible, useConsole } from '../support/console.js';
import { useDeployment } from '../support/deployment.js';
import { useWebhooks } from '../support/webhooks.js';

const deployment = useDeployment();
const browser = useConsole(deployment);
const { subscribe, pageOf } = useWebhooks(deployment);

test('a connector is added, seen to connect, given a server, revoked and given a new token', async () => {
  const [tenant, server] = await Promise.all([deployment.signUp(), deployment.mockServer()]);
  const { origin } = new URL(server.url);
  const page = await browser.open(tenant, '/connectors');
  const dialog = page.getByRole('dialog');
  await button(page, 'Add a connector').click();
  await dialog.getByLabel('Connector name').fill('office');
  await button(dialog, 'Create connector').click();
  const token = await dialog.getByText(/^ghc_/).innerText();
  const command = await dialog.getByText(/^gatehouse connector/).innerText();
  await button(dialog, 'Done').click();
  await page.getByRole('heading', { name: 'Instances (0)' }).waitFor();

  const instance = deployment.gatehouse.run(command.replace('ORIGIN', origin).split(' ').slice(1), {
    GATEHOUSE_API_URL: deployment.gatehouse.apiUrl,
    GATEHOUSE_CONNECTOR_TOKEN: token,
  });
  await page.getByRole('table', { name: 'Instances' }).getByText(origin).waitFor();
  const [, id] = /as instance (\S+)/.exec((await instance.ready(/as instance/)).output);
  await page.getByRole('table', { name: 'Instances' }).getByText(id).waitFor();
  await expectAccessible(page);

  await page.getByRole('navigation', { name: 'Main' }).getByText('Servers').click();
  await button(page, 'Add a server').click();
  await dialog.getByLabel('Server name').fill('wiki');
  await dialog.getByRole('textbox', { name: 'URL' }).fill(server.url);
  await dialog.getByLabel('Connector').selectOption('office');
  await button(dialog, 'Add server').click();
  await page.getByRole('link', { name: 'office' }).waitFor();
  await page.getByRole('navigation', { name: 'Main' }).getByText('Servers').click();
  await page.getByText(`${server.url} via office`).waitFor();
  await page.getByRole('link', { name: 'wiki' }).click();
  await page.getByRole('link', { name: 'office' }).click();
  await page.getByRole('link', { name: 'wiki' }).waitFor();

  await button(page, 'Revoke').click();
  await button(dialog, 'Revoke').click();
  await page.getByText('Rotate its token first').waitFor();
  expect(await page.getByText(/^gatehouse connector/).count()).toBe(0);
  await dialog.waitFor({ state: 'detached' });
  await button(page, 'Rotate token').click();
  await button(dialog, 'Issue a new token').click();
  expect(await dialog.getByText(/^ghc_/).innerText()).not.toBe(token);
});

test('a connector that a killed proxy has left behind is reported as gone, once', async () => {
  const [tenant, { url }] = await Promise.all([deployment.signUp(), deployment.mockServer()]);
  const { token } = await tenant.api('POST', '/connectors', { name: 'office' });
  const instance = await startConnector(deployment.gatehouse, tenant.proxyUrl, token, [url]);
  await tenant.api('POST', '/servers', { name: 'wiki', url, connector: 'office' });
  await tenant.api('POST', '/servers', { name: 'direct', url });
  await instance.stop();
  const hook = await subscribe(tenant);
  await deployment.asSuperuser(
    `WITH left_behind AS (
       UPDATE connectors SET connected_since = now() - interval '1 hour', last_seen_at = now() - interval '16 s'
       WHERE tenant_id = $1 RETURNING *)
     INSERT INTO connector_sockets
       SELECT c.tenant_id, c.id, now(), c.id, t.id, 'a', '1', '{}', '::1', c.last_seen_at
       FROM left_behind c JOIN connector_tokens t ON t.connector_id = c.id`,
    [tenant.id],
  );
  const page = await browser.open(tenant, '/connectors');
  await page.getByRole('table').getByText('Disconnected').waitFor();

  const { lastSeenAt } = await tenant.api('GET', '/connectors/office');
  expect((await hook.received('connector.disconnected')).data).toMatchObject({
    connector: 'office',
    lastSeenAt,
    url: pageOf(tenant, '/connectors/office'),
  });
  const due = "SELECT FROM silent_connectors('15 s') WHERE tenant = $1";
  expect(await deployment.asSuperuser(due, [tenant.id])).toEqual([]);
  // The metric counts what is stored.
  const failing =
    "SELECT name FROM servers WHERE tenant_id = $1 AND health ->> 'status' = 'failing'";
  expect(await deployment.asSuperuser(failing, [tenant.id])).toEqual([{ name: 'wiki' }]);
  await page.getByRole('navigation', { name: 'Main' }).getByText('Overview').click();
  await page.getByRole('link', { name: 'See the connector' }).click();
  await page.getByText('Last seen').waitFor();
});
