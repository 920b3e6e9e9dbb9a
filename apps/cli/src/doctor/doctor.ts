import { parseDuration } from '#libs/base/units';
import { EXIT, Failure } from '../terminal/exit.js';
import { flushed, show, type Format } from '../terminal/output.js';
import { aligned } from '../terminal/table.js';
import { counted } from '../terminal/text.js';
import { diagnose } from './diagnose.js';

export interface DoctorOptions extends Format {
  readonly timeout: string;
}

export async function doctor(options: DoctorOptions): Promise<never> {
  const timeoutMs = parseDuration(options.timeout);
  if (!timeoutMs || timeoutMs > 86_400_000)
    throw new Failure('usage', '--timeout must be a duration such as 30s, of at most 1d.');
  // By default a signal would skip the removal of the embedded database's copy.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(EXIT.failed));

  const checks = await diagnose(process.env, timeoutMs);
  const count = (wanted: string): number => checks.filter(({ status }) => status === wanted).length;
  const rows = checks.flatMap(({ status, check, message, fix }) => [
    [status, check, message],
    ...(fix ? [[' ', ' ', `Fix: ${fix}`]] : []),
  ]);
  const ok = count('failed') === 0;
  const summary = `${ok ? 'Nothing' : count('failed')} failed, with ${counted(count('warning'), 'warning')}.`;
  process.exitCode = ok ? EXIT.ok : EXIT.failed;
  show(options, { ok, checks }, [...aligned(rows), '', summary]);

  // A check that timed out may still hold a socket open.
  await flushed(process.stdout);
  process.exit();
}
