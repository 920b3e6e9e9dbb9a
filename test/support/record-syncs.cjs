// Preloaded into every process and thread of a Gatehouse. It keeps in SYNCED_DIR what POSIX promises to
// outlast a power cut: each file's bytes and each folder's entries, as they were at its last fsync.
const fs = process.getBuiltinModule('node:fs');
const { syncBuiltinESMExports } = process.getBuiltinModule('node:module');
const path = process.getBuiltinModule('node:path');
const { threadId } = process.getBuiltinModule('node:worker_threads');

const { writeSync } = fs;
const LARGE = 4 * 2 ** 20;
/** For each large file that was copied once: the ranges written since. Each commit syncs 16 MiB of log. */
const written = new Map();

/** An inode's number alone is used again after a removal. */
const idOf = ({ ino, birthtimeNs }) => `${ino}-${birthtimeNs}`;

function entriesOf(folder) {
  return fs.readdirSync(folder).flatMap((name) => {
    const stats = fs.lstatSync(path.join(folder, name), { bigint: true, throwIfNoEntry: false });
    if (!stats) return [];
    const kind = stats.isDirectory() ? 'folder' : stats.isSocket() ? 'socket' : 'file';
    return [{ name, kind, id: idOf(stats) }];
  });
}

function copyRanges(source, copy, ranges) {
  const [from, to] = [fs.openSync(source, 'r'), fs.openSync(copy, 'r+')];
  for (const [position, length] of ranges.splice(0)) {
    const bytes = Buffer.alloc(length);
    writeSync(to, bytes, 0, fs.readSync(from, bytes, 0, length, position), position);
  }
  fs.ftruncateSync(to, fs.fstatSync(from).size);
  for (const fd of [from, to]) fs.closeSync(fd);
}

function record(fd) {
  const stats = fs.fstatSync(fd, { bigint: true });
  const [source, id] = [`/proc/self/fd/${fd}`, idOf(stats)];
  const copy = path.join(process.env.SYNCED_DIR, id);
  if (written.has(id)) return copyRanges(source, copy, written.get(id));
  const partial = `${copy}.${process.pid}.${threadId}`;
  if (stats.isDirectory()) fs.writeFileSync(partial, JSON.stringify(entriesOf(source)));
  else fs.copyFileSync(source, partial);
  fs.renameSync(partial, copy);
  if (stats.size > LARGE) written.set(id, []);
}

fs.writeSync = (fd, ...rest) => {
  const length = writeSync(fd, ...rest);
  if (written.size > 0) {
    const id = idOf(fs.fstatSync(fd, { bigint: true }));
    if (typeof rest[3] === 'number') written.get(id)?.push([rest[3], length]);
    else written.delete(id);
  }
  return length;
};
fs.fsyncSync = record;
fs.fsync = (fd, done) => (record(fd), setImmediate(done, null));
syncBuiltinESMExports();

// The class of file handles is not exported.
fs.promises.open(__filename).then((handle) => {
  Object.getPrototypeOf(handle).sync = async function () {
    record(this.fd);
  };
  return handle.close();
});
