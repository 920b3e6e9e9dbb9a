import { constants } from 'node:fs';
import { access, realpath, stat } from 'node:fs/promises';
import path from 'node:path';

/** Whether `file` is `folder` or lies below it, going by the names alone. */
export function isWithin(file: string, folder: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith('../');
}

/** Paths here can name a process's own input, environment or command line. */
export const isKernelPath = (file: string): boolean =>
  /^\/(proc|sys|dev(?!\/shm\/))(\/|$)/.test(path.resolve(file));

export const realPathOf = (file: string): Promise<string | undefined> =>
  realpath(file).catch(() => undefined);

/** Every program that `name` can mean, best first. */
export async function findPrograms(name: string, folders = searchPath()): Promise<string[]> {
  const files = path.isAbsolute(name) ? [name] : folders.map((folder) => path.join(folder, name));
  const runnable = await Promise.all(files.map(isRunnable));
  return files.filter((_, index) => runnable[index]);
}

/** A version manager's shims are left out: they need a shell and the operator's home. */
function searchPath(): string[] {
  return [...(process.env.PATH ?? '').split(':'), path.dirname(process.execPath)].filter(
    (folder) => path.isAbsolute(folder) && path.basename(folder) !== 'shims',
  );
}

async function isRunnable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}
