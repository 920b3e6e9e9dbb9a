import { createHash, type Hash } from 'node:crypto';
import { appendFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { PassThrough } from 'node:stream';
import { ZipFile } from 'yazl';
import { FILES, type Manifest } from '#libs/audit/evidence';

type Name = (typeof FILES)[keyof typeof FILES];

/** A pack's files grow side by side, and a ZIP takes one at a time, so they wait in a private folder. */
export class Draft {
  private readonly files = new Map<Name, { bytes: number; digest: Hash }>();

  private constructor(private readonly folder: string) {}

  static async begin(): Promise<Draft> {
    const draft = new Draft(await mkdtemp(path.join(tmpdir(), 'gatehouse-pack-')));
    for (const name of Object.values(FILES)) await draft.append(name, '');
    return draft;
  }

  async append(name: Name, text: string): Promise<void> {
    const chunk = Buffer.from(text);
    const { bytes, digest } = this.files.get(name) ?? { bytes: 0, digest: createHash('sha256') };
    this.files.set(name, { bytes: bytes + chunk.length, digest: digest.update(chunk) });
    await appendFile(path.join(this.folder, name), chunk);
  }

  appendLines(name: Name, values: readonly object[]): Promise<void> {
    return this.append(name, values.map((value) => `${JSON.stringify(value)}\n`).join(''));
  }

  /** Nothing can be appended after this. */
  finish(): Manifest['files'] {
    return Object.fromEntries(
      [...this.files].map(([name, { bytes, digest }]) => [
        name,
        { bytes, sha256: digest.digest('hex') },
      ]),
    );
  }

  zip(more: Readonly<Record<string, string>>): AsyncIterable<Buffer> {
    const zip = new ZipFile();
    const output = zip.outputStream as PassThrough;
    zip.on('error', (error: Error) => output.destroy(error));
    const options = { mode: 0o100644, compressionLevel: 3 };
    for (const [name, text] of Object.entries(more))
      zip.addBuffer(Buffer.from(text), name, options);
    for (const name of this.files.keys()) zip.addFile(path.join(this.folder, name), name, options);
    zip.end();
    return output;
  }

  discard(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}
