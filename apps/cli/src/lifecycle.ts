import {
  readSettings,
  requireUsableProxies,
  warningsAbout,
  type RunningApp,
} from '#libs/platform/config';
import { createLogger } from '#libs/platform/log';

export interface Service extends RunningApp {
  /** Rejects if a part ends by itself. */
  readonly failure?: Promise<never>;
}

/** For what follows a proxy's drain: the last records, and the other parts of `gatehouse start`. */
export const AFTER_DRAIN_MS = 10_000;

export function warnOfVariables(): void {
  for (const [what] of warningsAbout(process.env)) console.error(`Warning: ${what}`);
}

/** A signal during start-up is honoured as soon as there is something to stop. */
export async function runUntilSignalled(
  start: (signalled: Promise<unknown>) => Promise<Service>,
): Promise<never> {
  const { drainDelayMs, drainTimeoutMs, outboundProxies } = readSettings(process.env);
  requireUsableProxies(outboundProxies);
  const stopWithinMs = drainDelayMs + drainTimeoutMs + AFTER_DRAIN_MS;
  // Node would print all that is attached to the error, such as a query's parameters.
  process.on('uncaughtException', (err) => {
    createLogger('gatehouse', 'fatal').fatal({ err }, 'an error was not caught');
    process.exit(1);
  });
  // Later signals are absorbed too: under npm, one Ctrl-C arrives twice.
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  void signalled.then(() =>
    setTimeout(() => {
      console.error(`Gatehouse did not stop within ${stopWithinMs / 1000} s, and was cut short.`);
      process.exit(1);
    }, stopWithinMs),
  );

  const service = await start(signalled);
  await Promise.race([signalled, service.failure ?? signalled]);
  await service.stop();
  process.exit(0);
}
