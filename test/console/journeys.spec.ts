import { readFileSync } from 'node:fs';
import { PHONE } from '../../tools/harness/chromium.js';
import { eventually } from '../../tools/harness/program.js';
import { connectAgent } from '../../tools/harness/sdk-client.js';
import { withApprovals } from '../support/approvals.js';
import { useCompanyLogin } from '../support/company-login.js';
import { button, expectAccessible, useConsole } from '../support/console.js';
import { useDeployment } from '../support/deployment.js';
import { operate } from '../support/operator.js';
import { codeOf } from '../support/raw-agent.js';

const deployment = useDeployment();
const browser = useConsole(deployment);
const withCompanyLogin = useCompanyLogin(deployment);

test('the first run leads from nothing to a call with the settings that it shows', async () => {
  const [page, server] = await Promise.all([browser.stranger(), deployment.mockServer()]);
  await page.goto(deployment.gatehouse.apiUrl);
  await page.getByLabel('Company or team').fill('Café Première');
  expect(await page.getByLabel('Slug').inputValue()).toBe('cafe-premiere');
  await page.getByLabel('Your email').fill('you@example.com');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  const ownerKey = await page.getByRole('group', { name: "The owner's key" }).innerText();
  await button(page, 'I have stored it, continue').click();

  await button(page, 'Use the example').click();
  await page.getByRole('textbox', { name: 'URL' }).fill(server.url);
  await button(page, 'Add server').click();
  await button(page, 'Create agent').click();
  const settings = await page.getByRole('group').filter({ hasText: 'mcpServers' }).innerText();
  const { url, headers } = JSON.parse(settings).mcpServers.gatehouse;
  const agent = await connectAgent(url, headers.Authorization.replace('Bearer ', ''));
  await agent.callTool({ name: 'notes__read' });
  await agent.close();

  await page.getByText('It works.').waitFor();
  await expectAccessible(page);
  expect(server.calls).toHaveLength(1);
  expect(JSON.stringify(await page.context().storageState())).not.toContain(ownerKey);
});

test('a page that was opened while the provider is down can still sign out', async () => {
  const { tenant, company } = await withCompanyLogin({ recheckEvery: '3s' });
  company.browserOf('sam', { groups: ['security'] });
  const page = await browser.stranger();
  await page.context().addCookies([{ name: 'who', value: 'sam', url: company.issuer }]);
  await page.goto(`${tenant.url}/login`);
  company.isDown = true;
  await eventually(async () => (await page.request.get(`${tenant.url}/visit`)).status() === 503);
  await page.goto(`${deployment.gatehouse.apiUrl}/console/${tenant.slug}`);
  await button(page, 'Sign out').click();
  await page.getByRole('link', { name: 'Continue with company login' }).waitFor();
  expect(await tenant.events({ type: 'login.signed_out' })).toHaveLength(1);
  expect(browser.takeComplaints()).toEqual([expect.stringContaining('503')]);
});

test('an approver follows a link on a phone, signs in with the company, and lets the call run', async () => {
  const approve = [{ name: 'ask-first', tools: ['mock/write'], approvers: { login: 'oidc' } }];
  const policy = { allow: [{ tools: ['*'] }], approve };
  const { tenant, company, agent, server } = await withCompanyLogin({}, { policy });
  company.browserOf('ada', { groups: ['finance'] });
  const page = await browser.stranger(PHONE);
  await page.context().addCookies([{ name: 'who', value: 'ada', url: company.issuer }]);
  await page.goto(`${deployment.gatehouse.apiUrl}/console/${tenant.slug}/approvals`);
  await page.getByRole('link', { name: 'Continue with company login' }).click();
  await page.getByRole('heading', { name: 'Approvals', level: 1 }).waitFor();

  // The inbox is open before the call is made.
  const answer = agent.call('write', { invoice: 'INV-7' });
  await page.getByRole('link', { name: /INV-7/ }).click();
  await button(page, 'Approve').waitFor();
  await expectAccessible(page);
  await button(page, 'Approve').click();
  await page.getByRole('dialog').getByText('Threat score').waitFor();
  await page.getByRole('dialog').getByLabel('Reason').fill('It is due');
  expect(server.calls).toHaveLength(0);
  await button(page.getByRole('dialog'), 'Approve').click();

  expect((await answer).result.isError).toBeUndefined();
  await page.getByText('passed on to its server').waitFor();
  expect(await tenant.events({ type: 'approval.voted' })).toMatchObject([{ reason: 'It is due' }]);
});

test('an approver who agreed by mistake stops the call', async () => {
  const { tenant, agent, asked, approve } = await withApprovals(deployment, { hold: '0s' });
  await agent.call('write', { amount: 9000 });
  const approval = await asked();
  await approve(approval);
  const page = await browser.open(tenant, `/approvals/${approval.id}`);
  await button(page, 'Deny').click();
  await button(page.getByRole('dialog'), 'Deny').click();
  await page.getByText('This call was denied.').waitFor();
  expect(codeOf(await agent.call('write', { amount: 9000 }))).toBe('approval_denied');
});

test('a policy change shows its errors, its diff and its replay, and outlives a failed save', async () => {
  const { tenant, agent, addMember } = await withApprovals(deployment);
  await Promise.all([agent.call('read'), agent.call('erase')]);
  const { apiKey: key } = await addMember('deployer', 'deployer');
  const page = await browser.open(tenant, '/policy', { key });
  const dialog = page.getByRole('dialog');
  const type = async (text) => {
    await page.getByRole('textbox', { name: 'Policy text' }).click();
    await page.keyboard.press('Control+a');
    await page.keyboard.insertText(text);
  };
  const draft = 'allow:\n  - name: only-read\n    tools: [mock/read]\n';
  await type(draft.replace('tools', 'tolls'));
  await button(page, 'Line 3').first().waitFor();
  await expectAccessible(page);

  await type(draft);
  await page.reload();
  await button(page, 'Review changes').click();
  await dialog.getByText('+    tools: [mock/read]').waitFor();
  await dialog.getByText('would be decided differently').waitFor();
  expect(await dialog.getByRole('table').innerText()).toMatch(/mock\/erase/);
  await expectAccessible(page);

  await tenant.api('PUT', '/policy', '# Theirs\nallow: [{ tools: ["*"] }]');
  await button(page, 'Save as version 3').click();
  await button(page, 'Review against version 3').click();
  expect(browser.takeComplaints()).toEqual([expect.stringContaining('412')]);
  await button(page, 'Save as version 4').click();
  await page.getByText('Saved as version 4.').waitFor();
  expect((await tenant.api('GET', '/policy')).source).toBe(draft);
  expect(codeOf(await agent.call('erase'))).toBe('tool_not_allowed');
});

test('a suspended tenant’s auditor finds why a call was refused, and downloads a report', async () => {
  const { tenant, agent } = await deployment.connect({ roles: ['user'] });
  await Promise.all([agent.call('read'), agent.call('erase')]);
  const member = { email: 'auditor@example.com', role: 'auditor' };
  const { apiKey: key } = await tenant.api('POST', '/members', member);
  await operate(deployment, 'POST', `/${tenant.slug}/suspend`, { reason: 'an unpaid invoice' });
  const page = await browser.open(tenant, '/audit', { key });
  await page.getByRole('alert').getByText('an unpaid invoice').waitFor();
  await page.getByLabel('Decision').selectOption('Refused');
  await page.waitForURL(/decision=deny/);
  await page.reload();
  await page.getByRole('link', { name: 'Tool call' }).click();
  await page.getByText('no allow rule matches it for the role user').waitFor();
  const callId = page.url().split('/').at(-1);
  await page.goBack();
  await page.getByLabel('Call id').fill(callId);
  await button(page, 'Open call').click();
  await page.getByText('Gatehouse refused this call').waitFor();
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Open the timeline' }).click();
  await page.getByRole('list', { name: 'Timeline' }).getByText('mock/read').waitFor();
  await expectAccessible(page);

  await page.getByRole('navigation').getByRole('link', { name: 'Audit', exact: true }).click();
  await page.getByRole('link', { name: 'Reports' }).click();
  await button(page, 'New report').click();
  await page.getByRole('dialog').getByLabel('CSV').check();
  await button(page, 'Create report').click();
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: /Download the CSV/ }).click();
  expect(readFileSync(await (await download).path(), 'utf8')).toMatch(
    /mock\/erase.*tool_not_allowed/,
  );
  await expectAccessible(page);
});
