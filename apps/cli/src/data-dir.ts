import { mkdir } from 'node:fs/promises';
import { StartupError } from '#libs/platform/config';
import { lockDirectory } from '#libs/database/embedded';
import { describeError } from '#libs/platform/log';
import { syncParents } from '#libs/platform/storage';

/** Makes the data directory if need be, and keeps others out of it until this process ends. */
export async function claimDataDir(dataDir: string): Promise<void> {
  const locked = await mkdir(dataDir, { recursive: true, mode: 0o700 })
    .then(() => syncParents(dataDir))
    .then(() => lockDirectory(dataDir, 'start.lock'))
    .catch((error: unknown) => {
      throw new StartupError(`GATEHOUSE_DATA_DIR cannot be used: ${describeError(error)}`);
    });
  if (!locked) {
    throw new StartupError(
      `Another Gatehouse is already running on ${dataDir}. Stop it first. A second one needs a GATEHOUSE_DATA_DIR of its own.`,
    );
  }
}
