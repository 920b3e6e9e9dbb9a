import { Caller } from '../caller.js';
import { sustain } from '../load.js';

/** An agent that fetches 8 MiB answers, one after another. */
const [url = '', tool = '', credential] = process.argv.slice(2);
const LONGEST_MS = 60_000;

process.on('SIGTERM', () => process.exit(0));
const caller = await Caller.connect({ url, tool, credential });
await caller.call(2 ** 23);
console.log('The downloader is ready');
await sustain(() => caller.call(2 ** 23), LONGEST_MS, 1);
