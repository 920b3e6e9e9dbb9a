import { button, expectAccessible, useConsole } from '../support/console.js';
import { useDeployment } from '../support/deployment.js';

const deployment = useDeployment();
const browser = useConsole(deployment);

test('a new key stays until Done, and a suspension takes a reason', async () => {
  const tenant = await deployment.signUp();
  const { id } = await tenant.addAgent('user');
  const page = await browser.open(tenant, `/agents/${id}`);
  const dialog = page.getByRole('dialog');

  await button(page, 'Issue a key').click();
  await button(dialog, 'Issue').click();
  const key = dialog.getByRole('group', { name: 'New key' });
  expect(await key.innerText()).toMatch(/^ghk_/);
  await page.keyboard.press('Escape');
  await expectAccessible(page);
  await button(dialog, 'Done').click();
  await dialog.waitFor({ state: 'detached' });

  await button(page, 'Suspend').click();
  await button(dialog, 'Cancel').click();
  await dialog.waitFor({ state: 'detached' });
  await button(page, 'Suspend').click();
  await dialog.getByLabel('Reason').fill('under review');
  await button(dialog, 'Suspend').click();
  await button(page, 'Resume').waitFor();
  expect(await tenant.events({ type: 'caller.suspended' })).toMatchObject([
    { reason: 'under review' },
  ]);
});

test('a server is added with a secret header, and keeps it through an edit', async () => {
  const [tenant, server] = await Promise.all([deployment.signUp(), deployment.mockServer()]);
  const page = await browser.open(tenant, '/servers');
  const dialog = page.getByRole('dialog');
  await button(page, 'Add a server').click();
  await dialog.getByLabel('Server name').fill('crm');
  await dialog.getByRole('textbox', { name: 'URL' }).fill(server.url);
  await dialog.getByText('Credentials').click();
  await button(dialog, 'Add a header').click();
  const header = dialog.getByRole('group', { name: 'Header 1' });
  await header.getByLabel('Header', { exact: true }).fill('X-Key');
  await header.getByLabel('Value').fill('a-stored-value');
  expect(await header.getByLabel('Value').getAttribute('type')).toBe('password');
  await expectAccessible(page);
  await button(dialog, 'Add server').click();
  await page.waitForURL(/\/servers\/crm$/);
  expect(server.requests[0].headers['x-key']).toBe('a-stored-value');

  await button(page, 'Edit').click();
  await dialog.getByLabel('Timeout').fill('30s');
  await button(dialog, 'Save').click();
  await dialog.waitFor({ state: 'detached' });
  expect(await tenant.api('GET', '/servers/crm')).toMatchObject({
    timeout: '30s',
    headerNames: [expect.stringMatching(/^x-key$/i)],
  });
});

test('a policy file opens with a BOM and CRLF, and one in UTF-16 says how to save it', async () => {
  const page = await browser.open(await deployment.signUp(), '/policy');
  const open = (encoding) =>
    page.getByLabel('Policy file').setInputFiles({
      name: 'policy.yaml',
      mimeType: 'text/yaml',
      buffer: Buffer.from('\ufeffallow:\r\n  - name: from-a-file\r\n', encoding),
    });
  await open('utf16le');
  await page.getByRole('alert').getByText('policy.yaml is not UTF-8. Save it as UTF-8').waitFor();
  await open('utf8');
  await page.getByRole('heading', { name: 'Your draft' }).waitFor();
  const lines = page.getByRole('textbox', { name: 'Policy text' }).locator('.cm-line');
  expect(await lines.allTextContents()).toEqual(['allow:', '  - name: from-a-file', '']);
});
