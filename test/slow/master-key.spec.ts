import { randomBytes } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Tenant } from '../../tools/harness/tenant.js';

let gatehouse;
afterEach(() => gatehouse.destroy());

const refusal = (command) => gatehouse.run(command).fails();

test('the generated master key is rotated, resumed, and never made up for a lost one', async () => {
  gatehouse = await Gatehouse.prepare();
  const file = path.join(gatehouse.dataDir, 'master.key');
  expect(await refusal('rotate-master-key')).toMatch(/no installation/);
  expect(readdirSync(gatehouse.dataDir)).toEqual([]);
  const running = await gatehouse.start();
  const tenant = await Tenant.signUp(gatehouse.apiUrl);
  expect(await refusal('rotate-master-key')).toMatch(/already running/);
  await running.stop();

  renameSync(file, `${file}.previous`);
  expect(await refusal('start')).toMatch(/master key is not the one/);
  expect(existsSync(file)).toBe(false);

  // Now it is as a run leaves it that was killed just after making its key.
  const second = randomBytes(32).toString('base64');
  writeFileSync(file, second);
  await gatehouse.run('rotate-master-key').succeeds();
  expect(readFileSync(file, 'utf8')).toBe(second);

  await gatehouse.run('rotate-master-key').succeeds();
  expect(readFileSync(`${file}.previous`, 'utf8').trim()).toBe(second);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  renameSync(`${file}.previous`, `${file}.archived`);
  await gatehouse.start();
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  expect(await tenant.events({ type: 'master_key.rotated' })).toHaveLength(2);
});
