import { setFlagsFromString } from 'node:v8';

/** By default garbage may grow to four times the live heap before it is collected. */
const collectAtGrowthOf = (percent: number): string => `--heap-growing-percent=${percent}`;

/** Optimising WebAssembly takes 25 MB for undici's parser and 150 MB for that of SQL, and saves little time. */
const QUICK_WASM = ['--no-wasm-dynamic-tiering', '--no-wasm-tier-up'];

const FLAGS = {
  start: QUICK_WASM,
  api: QUICK_WASM,
  proxy: [collectAtGrowthOf(30), ...QUICK_WASM],
  worker: [collectAtGrowthOf(50), ...QUICK_WASM],
};

/** Keeps down the memory of a process, before its apps are loaded. The embedded database runs in another. */
export function tuneEngineFor(app: keyof typeof FLAGS): void {
  for (const flag of FLAGS[app]) setFlagsFromString(flag);
}
