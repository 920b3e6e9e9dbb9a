import type { Variables } from './variables.js';

export interface ResourceLimits {
  readonly memoryBytes: number;
  readonly cpuSeconds: number;
  /** Processes and threads together, as the kernel counts them. */
  readonly threads: number;
  readonly openFiles: number;
  readonly fileBytes: number;
  readonly tmpBytes: number;
}

export interface StdioSettings {
  readonly enabled: boolean;
  readonly commands: readonly string[];
  readonly mounts: readonly string[];
  readonly network: boolean;
  readonly bubblewrap: string;
  readonly weakIsolation: boolean;
  /** Running servers of one tenant, in one Gatehouse process. */
  readonly maxProcesses: number;
  readonly resourceLimits: ResourceLimits;
}

export function stdioSettings(env: Variables): StdioSettings {
  return {
    enabled: env.MCP_STDIO_SERVERS_ENABLED,
    commands: env.GATEHOUSE_STDIO_COMMANDS,
    mounts: env.GATEHOUSE_STDIO_MOUNTS,
    network: env.GATEHOUSE_STDIO_NETWORK,
    bubblewrap: env.GATEHOUSE_STDIO_BUBBLEWRAP,
    weakIsolation: env.GATEHOUSE_STDIO_WEAK_ISOLATION,
    maxProcesses: env.GATEHOUSE_STDIO_MAX_PROCESSES,
    resourceLimits: {
      memoryBytes: env.GATEHOUSE_STDIO_MEMORY,
      cpuSeconds: Math.ceil(env.GATEHOUSE_STDIO_CPU_TIME / 1000),
      threads: env.GATEHOUSE_STDIO_THREADS,
      openFiles: env.GATEHOUSE_STDIO_OPEN_FILES,
      fileBytes: env.GATEHOUSE_STDIO_FILE_SIZE,
      tmpBytes: env.GATEHOUSE_STDIO_TMP_SIZE,
    },
  };
}
