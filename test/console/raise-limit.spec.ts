import { PHONE } from '../../tools/harness/chromium.js';
import { button, expectAccessible, useConsole } from '../support/console.js';
import { useDeployment } from '../support/deployment.js';
import { tool, TOOLS } from '../support/mock-server.js';
import { codeOf } from '../support/raw-agent.js';

const deployment = useDeployment();
const browser = useConsole(deployment);

const sourceOf = async (tenant) => (await tenant.api('GET', '/policy')).source;

test('an admin raises the default limit for one tool from the overview', async () => {
  const { tenant, agent } = await deployment.connect();
  const before = await sourceOf(tenant);
  await Promise.all(Array.from({ length: 63 }, () => agent.call('read')));
  const auditor = await tenant.api('POST', '/members', { email: 'a@example.com', role: 'auditor' });
  const watching = await browser.open(tenant, '/overview', { key: auditor.apiKey, ...PHONE });
  await watching.getByText('3 refused by limits.perTool at 60/min').waitFor();
  await expectAccessible(watching);
  expect(await watching.getByRole('button', { name: /Raise/ }).count()).toBe(0);

  const page = await browser.open(tenant, '/overview');
  await button(page, 'Raise the limit of 60/min for mock/read').waitFor();
  await button(page, 'Raise the limit of 60/min for mock/read').click();
  const rate = page.getByLabel('New limit');
  expect(await rate.inputValue()).toBe('300/min');
  await rate.fill('50/min');
  await button(page, 'Review the change').click();
  await page.getByText('must be higher than the limit in force, 60/min').waitFor();
  await rate.fill('900/min');
  await rate.press('Enter');
  await page.getByText('limits.perCaller (600/min) binds next').waitFor();
  await page.getByText('of 63 calls would be decided differently').waitFor();
  await expectAccessible(page);
  expect(await sourceOf(tenant)).toBe(before);
  await button(page, 'Save as version 2').click();
  await page.getByText('Saved as version 2: the limit for mock/read is 900/min.').waitFor();
  await page.getByText('Changed since').waitFor();

  expect((await sourceOf(tenant)).replace('  tools:\n    "mock/read": 900/min\n', '')).toBe(before);
  expect(codeOf(await agent.call('read'))).toBe('ok');
  expect(browser.takeComplaints()).toEqual([expect.stringContaining('400')]);
});

test("from a refused call's page, it keeps what someone else saved meanwhile", async () => {
  const name = 'r*:<b>"#';
  const policy =
    '{\n  "allow": [{ "tools": ["*"] }], // Ours\n  "limits": { "tools": { "mock/r*": "1/h" } }\n}';
  const { tenant, agent } = await deployment.connect({ policy, tools: [...TOOLS, tool(name)] });
  for (const first of [name, 'read']) await agent.call(first);
  const { callId } = (await agent.call(name)).result._meta['gatehouse/decision'];

  const page = await browser.open(tenant, `/audit/calls/${encodeURIComponent(callId)}`);
  await button(page, `Raise the limit of 1/h for mock/${name}`).waitFor();
  await button(page, `Raise the limit of 1/h for mock/${name}`).click();
  await button(page, 'Review the change').click();
  await page.getByText('would be decided differently').waitFor();
  await tenant.api('PUT', '/policy', policy.replace('Ours', 'Theirs'));
  await button(page, 'Save as version 3').click();
  await button(page, 'Review against version 3').click();
  await button(page, 'Save as version 4').click();
  await page.getByText(`Saved as version 4: the limit for mock/${name} is 5/h.`).waitFor();

  expect(await sourceOf(tenant)).toContain('// Theirs');
  expect([codeOf(await agent.call(name)), codeOf(await agent.call('read'))]).toEqual([
    'ok',
    'rate_limited',
  ]);
  expect(browser.takeComplaints()).toEqual([expect.stringContaining('412')]);
});
