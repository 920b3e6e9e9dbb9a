import { once } from 'node:events';
import type { Server } from 'node:net';
import { StartupError } from './startup-error.js';

/** Listens, and on failure names the variable to change. */
export async function listen(
  server: Server,
  host: string,
  port: number,
  portVariable: string,
  hostVariable = 'GATEHOUSE_HOST',
): Promise<void> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StartupError(
      code === 'EADDRINUSE'
        ? `Port ${port} is in use. Set ${portVariable} to a free one.`
        : `Cannot listen on ${host}:${port} (${code}). Check ${hostVariable} and ${portVariable}.`,
    );
  }
}

export interface RunningApp {
  /** Finishes the work in hand, then releases everything. */
  stop(): Promise<void>;
}
