import { rmSync, chmodSync } from 'node:fs';
import { Program, temporaryFolder } from '../../tools/harness/program.js';

/** A tmpfs that can be filled. It is mounted in a namespace of its own, and goes with that. */
export async function smallDisk(megabytes, user = undefined) {
  const mountPoint = temporaryFolder();
  chmodSync(mountPoint, 0o755);
  const script = `mount -t tmpfs -o size=${megabytes}m tmpfs "$0" && mkdir -m 700 "$0/data" && echo mounted && exec sleep 900`;
  const holder = await new Program(
    'unshare',
    ['--map-root-user', '--mount', 'sh', '-c', script, mountPoint],
    user,
  ).ready(/mounted/);
  const root = `/proc/${holder.child.pid}/root${mountPoint}`;
  const shell = (command) => new Program('sh', ['-c', command], { ...user, cwd: root });
  return {
    root,
    folder: `${root}/data`,
    async fill() {
      expect(await shell('cat /dev/zero >> filler').fails()).toContain('No space left');
    },
    free: () => shell('rm filler').succeeds(),
    async destroy() {
      await holder.stop();
      rmSync(mountPoint, { recursive: true });
    },
  };
}
