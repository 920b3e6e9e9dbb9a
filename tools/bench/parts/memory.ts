import { median, sustain } from '../load.js';
import { Rig } from '../rig.js';
import { holdTo } from '../target.js';
import { memoryOf } from '../usage.js';

const SAMPLE_MS = 5000;

/** The proxy's resident memory under full load, and what the calls leave in the database. */
export const benchMemory = (minutes: number): Promise<void> =>
  Rig.during(async (rig) => {
    const { caller } = await rig.addCustomer();
    const { pid } = rig.apps.proxy.child;
    const samples: number[] = [];
    const before = await rig.storage();
    let lag = 0;
    while (samples.length * SAMPLE_MS < minutes * 60_000) {
      await sustain(() => caller.call(), SAMPLE_MS);
      samples.push(memoryOf(pid, 'VmRSS'));
      lag = Math.max(lag, await rig.chainLag());
    }
    const fifth = Math.ceil(samples.length / 5);
    const [early, late] = [median(samples.slice(fifth, 2 * fifth)), median(samples.slice(-fifth))];
    console.log(
      `${caller.calls} calls: ${early} MB in the second fifth of the run, ${late} MB in the last.`,
    );
    const after = await rig.storage();
    const each = (part: 'size' | 'log'): number =>
      Math.round((after[part] - before[part]) / caller.calls);
    console.log(`Each took ${each('size')} bytes of the database, and ${each('log')} of its log.`);
    holdTo("The proxy's peak memory, in MB", memoryOf(pid, 'VmHWM'), { atMost: 300 });
    holdTo('Its growth between those two', late / early, { atMost: 1.05 });
    holdTo("The chain's longest lag, in ms", lag, { atMost: 2000 });
  });
