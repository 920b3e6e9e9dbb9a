import { visible } from '#libs/base/text';
import { flushed } from './terminal/output.js';
import { reportFailure } from './terminal/report-failure.js';

/** Looked for in the raw arguments, as their parsing may be what failed. */
function wantsJson(): boolean {
  const end = process.argv.indexOf('--');
  return process.argv.slice(0, end < 0 ? undefined : end).includes('--json');
}

/** A service's last words go to its log too, so they hold no more than a log line would. */
async function unexpected(error: unknown): Promise<string> {
  const { type, message, stack = '' } = (await import('#libs/platform/log')).loggableError(error);
  return `${type}: ${message}\n${stack}`;
}

/** Says what went wrong, and returns the exit code once that has been written. */
export async function fail(error: unknown): Promise<number> {
  const code = reportFailure(error, { json: wantsJson() });
  process.exitCode = code ?? 1;
  if (code === undefined) {
    const { StartupError } = await import('#libs/platform/config');
    console.error(visible(error instanceof StartupError ? error.message : await unexpected(error)));
  }
  await Promise.all([process.stdout, process.stderr].map(flushed));
  return code ?? 1;
}
