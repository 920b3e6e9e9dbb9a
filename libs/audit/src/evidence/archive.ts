import { createHash } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import yauzl, { type Entry, type Options, type ZipFile } from 'yauzl';
import { describeSize } from '#libs/base/units';
import { PackFault } from './fault.js';
import { MANIFEST, PACK_LIMITS } from './format.js';
import { requirePlainLayout } from './layout.js';

const NEWLINE = 10;
/** What file managers add when a folder is zipped again. */
const LITTER = /\/$|(^|\/)(__MACOSX\/|\._[^/]*$|\.DS_Store$|Thumbs\.db$|desktop\.ini$)/;

const unreadable = (error: unknown): PackFault =>
  error instanceof PackFault
    ? error
    : new PackFault(
        `it is not a whole ZIP file (${(error as Error).message.split(':', 1).join()})`,
      );

/** A pack's files, read in bounded memory. They may lie in one folder, as zipping a folder leaves them. */
export class Archive {
  /** Of each file that has been read to its end. */
  readonly digests = new Map<string, string>();

  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  /** Throws the system's error for a file that cannot be opened, and `PackFault` for any other. */
  static async open(file: string): Promise<Archive> {
    const zip = await promisify<string, Options, ZipFile>(yauzl.open)(file, {
      autoClose: false,
      lazyEntries: true,
    }).catch((error: Error) => {
      throw 'syscall' in error ? error : unreadable(error);
    });
    try {
      const entries = await listEntries(zip);
      const files = inFolderOfManifest(entries.filter(({ fileName }) => !LITTER.test(fileName)));
      await requirePlainLayout(file, zip, entries);
      return new Archive(zip, files);
    } catch (error) {
      zip.close();
      throw unreadable(error);
    }
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  sizeOf(name: string): number {
    return this.entryOf(name).uncompressedSize;
  }

  requireAtMost(name: string, maxBytes: number): void {
    if (this.sizeOf(name) > maxBytes)
      throw new PackFault(`${name} is over the limit of ${describeSize(maxBytes)}`);
  }

  whole(name: string): Promise<Buffer> {
    this.requireAtMost(name, PACK_LIMITS.smallFileBytes);
    return buffer(this.chunks(name));
  }

  async digestOf(name: string): Promise<string | undefined> {
    if (!this.digests.has(name))
      for (const chunks = this.chunks(name); !(await chunks.next()).done;);
    return this.digests.get(name);
  }

  async *lines(name: string, maxBytes: number): AsyncGenerator<Buffer, undefined> {
    let [pieces, length]: [Buffer[], number] = [[], 0];
    for await (const chunk of this.chunks(name)) {
      for (let start = 0; start < chunk.length;) {
        const end = chunk.indexOf(NEWLINE, start);
        const piece = chunk.subarray(start, end === -1 ? undefined : end);
        pieces.push(piece);
        length += piece.length;
        if (length > maxBytes)
          throw new PackFault(`a line of ${name} is over the limit of ${describeSize(maxBytes)}`);
        if (end === -1) break;
        yield pieces.length === 1 ? piece : Buffer.concat(pieces);
        [pieces, length, start] = [[], 0, end + 1];
      }
    }
    if (length > 0) throw new PackFault(`${name} ends within a line`);
  }

  close(): void {
    this.zip.close();
  }

  private entryOf(name: string): Entry {
    const entry = this.entries.get(name);
    if (!entry) throw new PackFault(`${name} is missing`);
    return entry;
  }

  private async *chunks(name: string): AsyncGenerator<Buffer, undefined> {
    const digest = createHash('sha256');
    try {
      const stream = await promisify<Entry, Readable>(this.zip.openReadStream.bind(this.zip))(
        this.entryOf(name),
      );
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        digest.update(chunk);
        yield chunk;
      }
    } catch (error) {
      throw unreadable(error);
    }
    this.digests.set(name, digest.digest('hex'));
  }
}

async function listEntries(zip: ZipFile): Promise<Entry[]> {
  if (zip.entryCount > PACK_LIMITS.entries)
    throw new PackFault(`it is over the limit of ${PACK_LIMITS.entries} files`);
  const entries: Entry[] = [];
  while (entries.length < zip.entryCount) {
    const next = once(zip, 'entry') as Promise<[Entry]>;
    zip.readEntry();
    entries.push((await next)[0]);
  }
  return entries;
}

/** With two files of one name, an unzip program could show another than the one that was checked. */
function inFolderOfManifest(entries: Entry[]): Map<string, Entry> {
  const [manifest, another] = entries.filter(
    ({ fileName }) => path.posix.basename(fileName) === MANIFEST,
  );
  if (!manifest || another)
    throw new PackFault(`it is not an evidence pack: it must have exactly one ${MANIFEST}`);
  const folder = path.posix.dirname(manifest.fileName);
  const byName = new Map(
    entries.map((entry) => [path.posix.relative(`/${folder}`, `/${entry.fileName}`), entry]),
  );
  if (byName.size < entries.length) throw new PackFault('it has two files of the same name');
  return byName;
}
