export { Batcher } from './batcher.js';
export { sharedProbe } from './shared-probe.js';
