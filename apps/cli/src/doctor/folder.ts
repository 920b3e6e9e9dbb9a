import { access, constants, stat } from 'node:fs/promises';
import path from 'node:path';
import { describeError } from '#libs/platform/log';
import { failed, ok, type Finding } from './finding.js';

/** Whether a folder is there to write in. If it is missing, it must be possible to make it. */
export async function isThere(folder: string): Promise<boolean> {
  const stats = await stat(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!stats) return isThere(path.dirname(folder)).then(() => false);
  if (!stats.isDirectory()) throw new Error(`${folder} is not a folder`);
  await access(folder, constants.R_OK | constants.W_OK | constants.X_OK);
  return true;
}

export async function checkDataDir(dataDir: string): Promise<Finding[]> {
  try {
    const state = (await isThere(dataDir)) ? 'is writable' : 'will be made at the first start';
    return [ok('data directory', `${dataDir} ${state}.`)];
  } catch (error) {
    const fix = 'Set GATEHOUSE_DATA_DIR to a folder that this user may write in.';
    return [failed('data directory', `It cannot be used: ${describeError(error)}.`, fix)];
  }
}
