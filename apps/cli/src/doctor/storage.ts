import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import type { StorageSettings } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';
import { openStorage } from '#libs/platform/storage';
import { failed, ok, type Finding } from './finding.js';
import { isThere } from './folder.js';

export async function checkStorage(settings: StorageSettings): Promise<Finding[]> {
  const { bucket, storageDir } = settings;
  const place = bucket ? `s3://${bucket.name}/${bucket.prefix}` : storageDir;
  // A bucket may allow deletion among the reports alone. In a folder, no subfolder is left behind.
  const key = `${bucket ? 'reports/' : ''}doctor-${randomUUID()}`;
  const storage = openStorage(settings);
  let step = 'write to';
  try {
    if (!bucket && !(await isThere(storageDir)))
      return [ok('storage', `${place} will be made when it is first needed.`)];
    await storage.write(key, [key]);
    try {
      step = 'read from';
      const stream = await storage.read(key);
      if (!stream || (await text(stream)) !== key) throw new Error('the probe did not come back');
      step = 'list';
      await storage.list('checkpoints').next();
    } finally {
      await storage.remove(key).catch((error: unknown) => {
        step = `remove ${key} from`;
        throw error;
      });
    }
    return [ok('storage', `Wrote, read and removed a probe in ${place}.`)];
  } catch (error) {
    const fix = bucket
      ? 'Check that the bucket exists, the AWS_ variables, and the permissions in docs/reference/deployment.md.'
      : 'Set GATEHOUSE_STORAGE_URL to a folder that this user may write in, on a disk with room.';
    return [failed('storage', `Cannot ${step} ${place}: ${describeError(error)}.`, fix)];
  }
}
