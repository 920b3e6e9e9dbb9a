import { useDeployment } from '../support/deployment.js';

const deployment = useDeployment();

test('doctor passes beside a Gatehouse that holds the embedded database', async () => {
  const output = await deployment.gatehouse.run('doctor').succeeds();
  expect(output).toMatch(/^ok +database .* held by a running Gatehouse/m);
  expect(output).toMatch(/^ok +key file/m);
  expect(output).toMatch(
    /^ok +api port +A Gatehouse is ready.*\nok +proxy port +A Gatehouse is ready/m,
  );
});
