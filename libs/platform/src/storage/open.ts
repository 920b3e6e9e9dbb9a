import type { Bucket, StorageSettings } from '#libs/platform/config';
import { FolderStorage } from './folder.js';
import type { Storage } from './storage.js';

export const openStorage = ({ storageDir, bucket }: StorageSettings): Storage =>
  bucket ? onFirstUse(bucket) : new FolderStorage(storageDir);

/** The AWS SDK is slow to load, so start-up never waits for it. */
function onFirstUse(bucket: Bucket): Storage {
  let loading: Promise<Storage> | undefined;
  const load = (): Promise<Storage> =>
    (loading ??= import('./bucket.js').then(({ BucketStorage }) => new BucketStorage(bucket)));
  return {
    write: async (key, content) => (await load()).write(key, content),
    read: async (key) => (await load()).read(key),
    remove: async (key) => (await load()).remove(key),
    async *list(folder, after): AsyncGenerator<string, undefined> {
      yield* (await load()).list(folder, after);
    },
  };
}
