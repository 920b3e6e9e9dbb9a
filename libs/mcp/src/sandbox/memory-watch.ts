import { readdir, readFile } from 'node:fs/promises';

const LOOK_EVERY_MS = 1000;

const read = (file: string): Promise<string> => readFile(file, 'utf8').catch(() => '');

/** What a process and its descendants have touched, files on disk aside. */
async function bytesInUse(pid: string): Promise<number> {
  const status = await read(`/proc/${pid}/status`);
  let bytes = [...status.matchAll(/^Rss(?:Anon|Shmem):\s*(\d+) kB/gm)].reduce(
    (sum, [, kib]) => sum + Number(kib) * 1024,
    0,
  );
  for (const thread of await readdir(`/proc/${pid}/task`).catch(() => [])) {
    for (const child of (await read(`/proc/${pid}/task/${thread}/children`)).match(/\d+/g) ?? [])
      bytes += await bytesInUse(child);
  }
  return bytes;
}

/** The kernel's ceiling counts neither shared mappings nor the sum over a tree. Returns the way to stop watching. */
export function watchMemory(pid: number, ceilingBytes: number, onExcess: () => void): () => void {
  let watching = true;
  const timer = setTimeout(() => {
    void bytesInUse(String(pid)).then((bytes) => {
      if (watching && bytes > ceilingBytes) onExcess();
      else if (watching) timer.refresh();
    });
  }, LOOK_EVERY_MS).unref();
  return () => {
    watching = false;
    clearTimeout(timer);
  };
}
