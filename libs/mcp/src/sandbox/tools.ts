import { CommandRefused } from './command.js';
import { findPrograms } from './paths.js';

export const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];
export const NOBODY = 65_534;

export const isRoot = (): boolean => process.geteuid?.() === 0;

/** Taken from the system's folders, which every sandbox sees. */
export async function systemTool(name: string): Promise<string> {
  const [file] = await findPrograms(name, SYSTEM_PATH);
  if (!file) throw new CommandRefused(`the program ${name} is not installed`);
  return file;
}

/** The start of a command line that gives up every privilege for good. */
export async function withoutPrivileges(): Promise<string[]> {
  const asNobody = [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
  return [
    await systemTool('setpriv'),
    ...(isRoot() ? [...asNobody, '--bounding-set=-all'] : []),
    '--no-new-privs',
    '--inh-caps=-all',
    '--ambient-caps=-all',
    '--pdeathsig=KILL',
    '--',
  ];
}
