import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { eventually, ROOT, temporaryFolder } from '../../tools/harness/program.js';

const LEAVE_A_SOCKET = `require('net').createServer().listen(process.argv[1], () => process.reallyExit())`;

const childrenOf = (pid) =>
  fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);

function hasEnded(pid) {
  try {
    return /^State:\s+Z/m.test(fs.readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return true;
  }
}

/** A folder, empty at first, that keeps through `cutPower` only what was synced. */
export function volatileDisk() {
  const [root, synced, tmp] = Array.from({ length: 3 }, temporaryFolder);
  const idOf = (file) => {
    const { ino, birthtimeNs } = fs.statSync(file, { bigint: true });
    return `${ino}-${birthtimeNs}`;
  };
  const kept = (id) =>
    fs.existsSync(path.join(synced, id)) ? fs.readFileSync(path.join(synced, id)) : undefined;

  /** What is put back is on the disk, and so is recorded again. */
  function rebuild(folder, id) {
    const entries = JSON.parse(kept(id)?.toString() ?? '[]').map(({ name, kind, id }) => {
      const file = path.join(folder, name);
      if (kind === 'folder') {
        fs.mkdirSync(file, 0o700);
        rebuild(file, id);
      } else if (kind === 'socket') {
        execFileSync(process.execPath, ['-e', LEAVE_A_SOCKET, name], { cwd: folder });
      } else {
        fs.writeFileSync(file, kept(id) ?? '', { mode: 0o600 });
        fs.copyFileSync(file, path.join(synced, idOf(file)));
      }
      return { name, kind, id: idOf(file) };
    });
    fs.writeFileSync(path.join(synced, idOf(folder)), JSON.stringify(entries));
  }

  return {
    root,
    variables: {
      NODE_OPTIONS: `--require ${JSON.stringify(path.join(ROOT, 'test/support/record-syncs.cjs'))}`,
      SYNCED_DIR: synced,
      TMPDIR: tmp,
    },
    /** Kills a Gatehouse and its database at once, and throws away all that was not synced. */
    async cutPower(program) {
      const children = childrenOf(program.child.pid);
      program.child.kill('SIGSTOP');
      for (const pid of children) process.kill(Number(pid), 'SIGKILL');
      await program.stop('SIGKILL');
      await eventually(() => children.every(hasEnded));
      for (const folder of [root, tmp])
        for (const name of fs.readdirSync(folder))
          fs.rmSync(path.join(folder, name), { recursive: true });
      rebuild(root, idOf(root));
    },
    destroy() {
      for (const folder of [root, synced, tmp]) fs.rmSync(folder, { recursive: true });
    },
  };
}
