import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream, writeFile } from 'node:fs';
import { mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';
import { StorageUnavailable, type Storage } from './storage.js';
import { syncParents, syncPath } from './sync.js';

const PARTIAL = '.partial';
const ON_DISK = { mode: 0o600, flush: true };

/** Checkpoints are many and small, and this costs less than a stream or a file handle. */
const writeText = promisify(writeFile);

function fail(error: NodeJS.ErrnoException): never {
  throw error.syscall ? new StorageUnavailable(error) : error;
}

const unlessMissing = (error: NodeJS.ErrnoException): undefined =>
  error.code === 'ENOENT' ? undefined : fail(error);

export class FolderStorage implements Storage {
  /** Folders whose own names are known to be on the disk. */
  private readonly synced = new LRUCache<string, true>({ max: 10_000 });

  constructor(private readonly root: string) {}

  async write(key: string, content: Parameters<Storage['write']>[1]): Promise<void> {
    const file = path.join(this.root, key);
    const partial = `${file}.${randomUUID()}${PARTIAL}`;
    await this.makeFolder(path.dirname(file)).catch(fail);
    try {
      if (Symbol.asyncIterator in content) {
        const stream = createWriteStream(partial, ON_DISK);
        // Were the content to fail first, the file would be made after its removal.
        await once(stream, 'open').catch(fail);
        await pipeline(content, stream).catch(fail);
      } else await writeText(partial, content.join(''), ON_DISK).catch(fail);
      await rename(partial, file).catch(fail);
      await syncPath(path.dirname(file)).catch(fail);
    } catch (error) {
      await rm(partial, { force: true });
      throw error;
    }
  }

  async read(key: string): Promise<Readable | undefined> {
    return (await open(path.join(this.root, key)).catch(unlessMissing))?.createReadStream();
  }

  async *list(folder: string, after = ''): AsyncGenerator<string, undefined> {
    const entries =
      (await readdir(path.join(this.root, folder), { withFileTypes: true }).catch(unlessMissing)) ??
      [];
    for (const key of entries
      .map((entry) => `${folder}/${entry.name}${entry.isDirectory() ? '/' : ''}`)
      .sort()) {
      if (!key.endsWith('/')) {
        if (key > after && !key.endsWith(PARTIAL)) yield key;
      } else if (key > after || after.startsWith(key)) yield* this.list(key.slice(0, -1), after);
    }
  }

  /** With it goes what a killed writer left of it. */
  async remove(key: string): Promise<void> {
    const { dir, base } = path.parse(path.join(this.root, key));
    const names = (await readdir(dir).catch(unlessMissing)) ?? [];
    for (const name of names.filter(
      (name) => name === base || (name.startsWith(`${base}.`) && name.endsWith(PARTIAL)),
    )) {
      await rm(path.join(dir, name), { force: true }).catch(fail);
      await syncPath(dir).catch(fail);
    }
  }

  /** One that is already there may have been made by a writer that has not synced it. */
  private async makeFolder(folder: string): Promise<void> {
    const made = await mkdir(folder, { recursive: true, mode: 0o700 });
    if (!made && this.synced.get(folder)) return;
    await syncParents(folder);
    this.synced.set(folder, true);
  }
}
