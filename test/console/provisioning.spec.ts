import { button, expectAccessible, useConsole } from '../support/console.js';
import { useDeployment } from '../support/deployment.js';
import { ScimClient } from '../support/scim.js';

const deployment = useDeployment();
const browser = useConsole(deployment);

test('an owner makes a SCIM token, sees what it provisioned, and revokes it', async () => {
  const tenant = await deployment.signUp();
  const page = await browser.open(tenant, '/members/provisioning');
  const dialog = page.getByRole('dialog');
  await button(page, 'Make a token').click();
  await dialog.getByLabel('Name').fill('entra');
  await button(dialog, 'Make token').click();
  const scim = Object.assign(new ScimClient(), {
    token: await dialog.getByText(/^ghi_/).innerText(),
    url: await dialog.getByText(/^http/).innerText(),
  });
  await button(dialog, 'Done').click();
  await scim.addGroup('<b>staff</b>', [await scim.addUser('sam@example.com', { active: false })]);
  await scim.addUser('kim@example.com');
  await tenant.api('POST', '/people/offboard', { email: 'kim@example.com' });

  await page.reload();
  await page.getByLabel('Only those who match nobody').check();
  const users = page.getByRole('table', { name: 'Provisioned users' });
  await users.getByRole('row', { name: /sam@example.com.*Deactivated.*<b>staff<\/b>/ }).waitFor();
  await users.getByRole('row', { name: /kim@.*Offboarded by an admin.*Nobody who/ }).waitFor();
  await page.getByText('Nobody has signed in without a user').waitFor();
  await page.getByText('2, of which 1 active').waitFor();
  expect(await page.getByText('Never', { exact: true }).count()).toBe(0);
  await expectAccessible(page);

  await button(page, 'Revoke entra').click();
  await button(dialog, 'Revoke').click();
  await page.getByText('There is no SCIM token').waitFor();
  expect((await scim.get('/Users')).http).toBe(401);

  await page.goto(new URL(`/console/${tenant.slug}/audit`, page.url()).href);
  const name = /Person offboarded.*SCIM provisioning.*sam@example.com \(matched nobody known\)/;
  await page.getByRole('row', { name }).waitFor();
});
