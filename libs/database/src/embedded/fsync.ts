import { closeSync, fsyncSync, openSync } from 'node:fs';
import type { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';

/** The parts of Emscripten's NODEFS that are used here. PGlite's types leave them out. */
interface FileNode {
  readonly parent: FileNode;
}

interface NodeFileSystem {
  readonly node_ops: { mknod: (parent: FileNode, ...rest: unknown[]) => FileNode };
  readonly stream_ops: { fsync?: (stream: { nfd: number; node: FileNode }) => number };
  realPath(node: FileNode): string;
  /** Turns Node's errors into those that PostgreSQL sees. */
  tryFSOperation(operation: () => void): void;
}

function addFsync(files: NodeFileSystem): void {
  // PostgreSQL counts on a new table's name being synced with its bytes, which not every file system does.
  const withNewEntries = new Set<FileNode>();
  const { mknod } = files.node_ops;
  files.node_ops.mknod = (parent, ...rest) => {
    withNewEntries.add(parent);
    return mknod(parent, ...rest);
  };
  files.stream_ops.fsync = ({ nfd, node }) => {
    files.tryFSOperation(() => {
      fsyncSync(nfd);
      if (!withNewEntries.has(node.parent)) return;
      const folder = openSync(files.realPath(node.parent), 'r');
      try {
        fsyncSync(folder);
      } finally {
        closeSync(folder);
      }
      withNewEntries.delete(node.parent);
    });
    return 0;
  };
}

/** PGlite's files on the disk, with an `fsync` that does something. */
export class SyncingFS extends NodeFS {
  override async init(
    database: PGlite,
    options: Parameters<NodeFS['init']>[1],
  ): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(database, options);
    const hook = (module: unknown): void => addFsync((module as { NODEFS: NodeFileSystem }).NODEFS);
    return {
      emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), hook] },
    };
  }
}
