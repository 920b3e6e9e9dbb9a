import { eventually } from '../../tools/harness/program.js';
import { button, expectAccessible, useConsole } from '../support/console.js';
import { useDeployment } from '../support/deployment.js';
import { splunk } from '../support/siems.js';

const deployment = useDeployment();
const browser = useConsole(deployment);

let sink;
afterAll(() => sink.stop());

test('a destination shows its wrong token, and then an event that it rejects until a retry', async () => {
  const tenant = await deployment.signUp();
  sink = await splunk();
  sink.refuses = ({ metadata, unmapped }) => metadata.sequence === 2 && !unmapped.stub;
  const page = await browser.open(tenant, '/audit/siem');
  const dialog = page.getByRole('dialog');
  await button(page, 'Add a destination').click();
  await dialog.getByLabel('URL').fill(sink.settings.url);
  await dialog.getByLabel('First record to send').fill('1');
  await expectAccessible(page);
  await button(dialog, 'Add').click();
  await page.getByText(/failed: .*Splunk TOKEN" is missing/).waitFor();

  await button(page, 'Edit').click();
  await dialog.getByLabel('Replace the stored credentials').check();
  await button(dialog, 'Add a header').click();
  await dialog.getByRole('textbox', { name: 'Header' }).fill('Authorization');
  await dialog.getByLabel('Value').fill(sink.settings.headers.Authorization);
  await button(dialog, 'Save').click();
  await page.getByText('1 event rejected').waitFor();
  await dialog.waitFor({ state: 'detached' });
  await page.getByRole('row', { name: /data format is not valid.*A stub/ }).waitFor();
  await expectAccessible(page);
  await button(page, 'Details of record 2').click();
  await dialog.getByText('"seq": 2,').waitFor();
  await page.keyboard.press('Escape');

  sink.refuses = () => false;
  await button(page, 'Retry now').click();
  await page.getByText('No rejected events').waitFor();
  await eventually(
    () => sink.events.filter(({ metadata }) => metadata.sequence === 2).length === 2,
  );

  await button(page, 'Remove').click();
  await button(dialog, 'Remove').click();
  await page.getByText('No destinations yet').waitFor();
});
