import { sharedProbe } from './shared-probe.js';

it('asks once for all who wait, and anew afterwards', async () => {
  let asked = 0;
  const probe = sharedProbe(() => (++asked === 1 ? Promise.reject('down') : Promise.resolve()));
  expect(await Promise.all([probe(), probe(), probe()])).toEqual([false, false, false]);
  expect([await probe(), asked]).toEqual([true, 2]);
});
