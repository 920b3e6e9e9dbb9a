import type { ResourceLimits } from '#libs/platform/config';
import { SYSTEM_PATH, systemTool } from './tools.js';
import type { Runtime } from './runtime.js';

/** A vetted program with what it is given. */
export interface Job {
  readonly runtime: Runtime;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export interface Invocation {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

/**
 * The end of every command line: prlimit, which fails if it cannot set a ceiling, then the program.
 *
 * The program's variables travel as the values of V0, V1 and so on, which mean nothing to the tools
 * on the way and show on no command line. `env -S` unpacks them, and drops all others, last of all.
 */
export async function withResourceLimits(
  job: Job,
  resourceLimits: ResourceLimits,
  folders: { readonly home: string; readonly tmp: string },
): Promise<Invocation> {
  const variables = Object.entries({
    LANG: 'C.UTF-8',
    TMPDIR: folders.tmp,
    ...job.env,
    HOME: folders.home,
    PATH: [...new Set([...job.runtime.searchPath, ...SYSTEM_PATH])].join(':'),
  });
  const env = Object.fromEntries(variables.map((pair, index) => [`V${index}`, pair.join('=')]));
  const references = Object.keys(env).map((name) => `\${${name}}`);
  const argv = [
    await systemTool('prlimit'),
    // Not the address space, of which V8 and WebAssembly reserve gigabytes that they never use.
    `--data=${resourceLimits.memoryBytes}`,
    `--stack=${8 * 2 ** 20}`,
    // The soft limit sends SIGXCPU, which names the cause. The hard one cannot be ignored.
    `--cpu=${resourceLimits.cpuSeconds}:${resourceLimits.cpuSeconds + 1}`,
    `--nproc=${resourceLimits.threads}`,
    `--nofile=${resourceLimits.openFiles}`,
    `--fsize=${resourceLimits.fileBytes}`,
    '--core=0',
    '--',
    await systemTool('env'),
    '-S',
    `-i ${references.join(' ')}`,
    job.runtime.file,
    ...job.args,
  ];
  return { argv, env };
}
