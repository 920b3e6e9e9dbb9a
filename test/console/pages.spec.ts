import { PHONE } from '../../tools/harness/chromium.js';
import { withApprovals } from '../support/approvals.js';
import { button, expectAccessible, useConsole } from '../support/console.js';
import { useDeployment } from '../support/deployment.js';
import { tool, TOOLS } from '../support/mock-server.js';

const deployment = useDeployment();
const browser = useConsole(deployment);

const MARKUP = '<img src=x onerror=alert(1)>';
const HOSTILE = `${MARKUP}\u001b[31m\u202e`;
const SHOWN = `${MARKUP}<U+001B>[31m<U+202E>`;

const menuOf = (page) => page.getByRole('navigation', { name: 'Main' }).getByRole('link');

let tenant, keys, approval;
beforeAll(async () => {
  const tools = [...TOOLS, tool('odd', { description: MARKUP })];
  const setup = await withApprovals(deployment, { hold: '0s' }, { tools });
  ({ tenant } = setup);
  keys = {};
  for (const role of ['approver', 'deployer', 'auditor'])
    keys[role] = (await setup.addMember(role, role)).apiKey;
  await setup.agent.call(HOSTILE);
  await setup.agent.call('write', { text: HOSTILE });
  approval = await setup.asked();
});

test.each([
  ['approver', ['Approvals'], '/audit'],
  ['deployer', ['Policy'], '/servers'],
])('the role %s sees only %s', async (role, places, closed) => {
  const page = await browser.open(tenant, closed, { key: keys[role] });
  await page.getByText(`not open to the role ${role}`).waitFor();
  expect((await menuOf(page).allInnerTexts()).map((text) => text.split('\n')[0])).toEqual(places);
});

test('every page suits an auditor on a phone in the dark, who can change nothing', async () => {
  const page = await browser.open(tenant, '', { key: keys.auditor, ...PHONE, colorScheme: 'dark' });
  await button(page, 'Menu').click();
  const places = await menuOf(page).evaluateAll((links) => links.map((link) => link.pathname));
  expect(places).toHaveLength(13);
  for (const place of places) {
    await page.locator(`nav a.place[href="${place}"]`).click();
    await page.waitForURL((url) => url.pathname === place);
    await expectAccessible(page);
    const changes = /^(Add|Remove|Edit|Issue|Rotate|Revoke|Suspend|Connect|Review|Unlink)/;
    expect(await page.getByRole('button', { name: changes }).allInnerTexts()).toEqual([]);
    await button(page, 'Menu').click();
  }
});

test('markup and terminal escapes are shown as text', async () => {
  const page = await browser.open(tenant, `/approvals/${approval.id}`);
  const main = page.getByRole('main');
  await main.getByText(SHOWN, { exact: true }).waitFor();
  await menuOf(page).getByText('Audit').click();
  await main.getByRole('table').getByText(`mock/${SHOWN}`).waitFor();
  await menuOf(page).getByText('Servers').click();
  await main.getByRole('link', { name: 'mock' }).click();
  await main.getByText(MARKUP).first().waitFor();
  expect(await main.locator('img').count()).toBe(0);
  await expectAccessible(page);
});

test('the overview loads under 300 KB of script, under a policy that stops any other', async () => {
  const page = await browser.open(tenant, '/overview');
  await page.getByRole('img', { name: 'Calls over time: 0 allowed, 1 held, 1 refused' }).waitFor();
  await expectAccessible(page);
  const sizes = await page.evaluate(() =>
    performance
      .getEntriesByType('resource')
      .flatMap(({ name, encodedBodySize }) => (name.endsWith('.js') ? [encodedBodySize] : [])),
  );
  expect(Math.min(...sizes)).toBeGreaterThan(0);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(300_000);

  const ran = await page.evaluate(`(() => {
    document.body.append(Object.assign(document.createElement('script'), { text: 'window.ran = 1' }));
    return 'ran' in window;
  })()`);
  await button(page, 'Use the dark theme').click();
  expect(ran).toBe(false);
  expect(browser.takeComplaints()).toEqual([expect.stringContaining('Content Security Policy')]);
});

test('what was typed outlives an outage and the end of a sign-in, by keyboard', async () => {
  const admin = await tenant.api('POST', '/members', { email: 'a@example.com', role: 'admin' });
  const page = await browser.open(tenant, '/agents', { key: admin.apiKey });
  await button(page, 'Add an agent').press('Enter');
  const name = page.getByRole('dialog').getByRole('textbox', { name: 'Agent name' });
  await name.fill('typed-once');

  await page.route('**/v1/**', (route) => route.abort());
  await name.press('Enter');
  await page.getByRole('dialog').getByText('Gatehouse did not answer').waitFor();
  await page.unrouteAll();

  const spare = await tenant.api('POST', '/api-keys', { memberId: admin.id });
  await tenant.api('DELETE', `/api-keys/${admin.keyId}`);
  await name.press('Enter');
  await page.getByLabel("Member's key").fill(spare.apiKey);
  await page.keyboard.press('Escape');
  await page.keyboard.press('Enter');
  await page.getByText('Your sign-in has ended').waitFor({ state: 'detached' });
  await name.press('Enter');
  await page.getByText('shown only this once').waitFor();
  expect((await tenant.api('GET', '/agents')).items.at(-1).name).toBe('typed-once');
  await page.keyboard.press('Escape');
  // A dialog takes 200 ms to close.
  await page.waitForTimeout(400);
  expect(await page.getByText('shown only this once').isVisible()).toBe(true);

  // Whoever signs in next is not shown the new agent's key.
  await tenant.api('DELETE', `/api-keys/${spare.keyId}`);
  await page.evaluate(`dispatchEvent(new Event('visibilitychange'))`);
  await page.getByLabel("Member's key").fill(tenant.apiKey);
  await page.keyboard.press('Enter');
  await page.getByText('shown only this once').waitFor({ state: 'detached' });
  for (const complaint of browser.takeComplaints()) expect(complaint).toMatch(/ERR_FAILED|401/);
});
