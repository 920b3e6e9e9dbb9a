import { setTimeout as sleep } from 'node:timers/promises';
import { useSteppedDeployment } from '../support/stepped-deployment.js';

const deployment = useSteppedDeployment('embedded');

test('the embedded database floods no log after its clock steps back by months', async () => {
  const tenant = await deployment.signUp();
  await deployment.stepClock(-200);
  // PostgreSQL's timer for its statistics runs for 10 s.
  await sleep(14_000);
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  expect(deployment.gatehouse.output.split('TimeoutOverflowWarning').length).toBeLessThan(300);
});
