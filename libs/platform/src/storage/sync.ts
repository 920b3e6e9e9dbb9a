import { open, readdir } from 'node:fs/promises';
import path from 'node:path';

const AT_ONCE = 16;

/** Puts a file's bytes on the disk, or a folder's entries. A new name is safe only once its folder is synced. */
export async function syncPath(file: string): Promise<void> {
  // Windows syncs nothing that was opened for reading.
  if (process.platform === 'win32') return;
  const handle = await open(file);
  try {
    await handle.sync();
  } catch (error) {
    // Some shared file systems cannot sync a folder, and keep its entries by themselves.
    const cannot = (error as NodeJS.ErrnoException).code === 'EINVAL';
    if (!cannot || !(await handle.stat()).isDirectory()) throw error;
  } finally {
    await handle.close();
  }
}

/** Syncs every file and folder below `root`, and `root` itself. */
export async function syncTree(root: string): Promise<void> {
  const entries = await readdir(root, { withFileTypes: true });
  const pathOf = ({ name }: { name: string }): string => path.join(root, name);
  const files = entries.filter((entry) => entry.isFile()).map(pathOf);
  for (let at = 0; at < files.length; at += AT_ONCE)
    await Promise.all(files.slice(at, at + AT_ONCE).map(syncPath));
  for (const entry of entries) if (entry.isDirectory()) await syncTree(pathOf(entry));
  await syncPath(root);
}

/** Syncs the folders that lead to `folder`, since any of them may be new. */
export async function syncParents(folder: string): Promise<void> {
  const parent = path.resolve(folder, '..');
  if (parent === path.resolve(folder)) return;
  await syncPath(parent).catch((error: NodeJS.ErrnoException) => {
    // A folder that we may not list, or one of a file system that takes no writes, has nothing new of ours.
    if (!['EACCES', 'EPERM', 'EROFS'].includes(error.code ?? '')) throw error;
  });
  await syncParents(parent);
}
