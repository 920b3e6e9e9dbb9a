import type { Readable } from 'node:stream';
import { NOT_TLS } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';

export class StorageUnavailable extends Error {
  constructor(cause: unknown) {
    const problem = NOT_TLS.test(describeError(cause))
      ? 'its endpoint does not speak TLS at this port, so it may need http in place of https'
      : describeError(cause);
    super(`the storage is unavailable: ${problem}`, { cause });
  }
}

/** Files that outlive the database, which all replicas share. Its own failures are `StorageUnavailable`. */
export interface Storage {
  /** The file appears whole or not at all, and outlasts a power cut. An error of `content` is thrown as it is. */
  write(key: string, content: AsyncIterable<string | Buffer> | readonly string[]): Promise<void>;
  read(key: string): Promise<Readable | undefined>;
  /** The keys in a folder and below it that sort after `after`, in order. */
  list(folder: string, after?: string): AsyncGenerator<string, undefined>;
  remove(key: string): Promise<void>;
}
