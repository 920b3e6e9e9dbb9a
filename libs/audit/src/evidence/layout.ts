import { open } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Entry, LocalFileHeader, ZipFile } from 'yauzl';
import { PackFault } from './fault.js';

const [END, END_64] = [0x06054b50, 0x06064b50];
/** The end record; with ZIP64, a longer one and its locator come first. */
const [END_BYTES, END_64_BYTES] = [22, 76];
const DIRECTORY_HEADER_BYTES = 46;
/** Too little for a file's header. */
const DESCRIPTOR_BYTES = 24;

const ambiguous = (): PackFault =>
  new PackFault('the ZIP file has parts that its directory does not account for');

const directoryBytesOf = (entries: readonly Entry[]): number =>
  entries.reduce(
    (sum, entry) =>
      sum +
      DIRECTORY_HEADER_BYTES +
      entry.fileNameLength +
      entry.extraFieldLength +
      entry.fileCommentLength,
    0,
  );

/**
 * Unzip programs find the files in different ways. So that all of them show what was checked, the listed
 * files, their directory and its end must follow each other, with no room for more.
 */
export async function requirePlainLayout(
  file: string,
  zip: ZipFile,
  entries: readonly Entry[],
): Promise<void> {
  const readHeader = promisify<Entry, LocalFileHeader>(zip.readLocalFileHeader.bind(zip));
  const directoryEnd = Number(zip.readEntryCursor);
  const directoryBytes = directoryBytesOf(entries);
  let at = 0;
  const requireNext = (offset: number): void => {
    if (offset < at || offset > at + DESCRIPTOR_BYTES) throw ambiguous();
  };
  for (const entry of entries.toSorted(
    (a, b) => a.relativeOffsetOfLocalHeader - b.relativeOffsetOfLocalHeader,
  )) {
    requireNext(entry.relativeOffsetOfLocalHeader);
    const { fileName, fileDataStart } = await readHeader(entry);
    const raw = path.win32.basename(entry.fileNameRaw.toString());
    if (
      !fileName.equals(entry.fileNameRaw) ||
      (!entry.fileName.endsWith('/') && raw !== path.posix.basename(entry.fileName))
    )
      throw ambiguous();
    at = fileDataStart + entry.compressedSize;
  }
  requireNext(directoryEnd - directoryBytes);
  await requireEnd(file, directoryEnd, directoryBytes, zip.fileSize);
}

async function requireEnd(
  file: string,
  directoryEnd: number,
  directoryBytes: number,
  fileBytes: number,
): Promise<void> {
  const handle = await open(file);
  const { buffer: tail } = await handle
    .read(Buffer.alloc(END_64_BYTES + END_BYTES), { position: directoryEnd })
    .finally(() => handle.close());
  const isZip64 = tail.readUInt32LE(0) === END_64;
  const end = tail.subarray(isZip64 ? END_64_BYTES : 0);
  const stated = isZip64 ? Number(tail.readBigUInt64LE(40)) : end.readUInt32LE(12);
  const total = directoryEnd + (isZip64 ? END_64_BYTES : 0) + END_BYTES + end.readUInt16LE(20);
  // A comment this short cannot hold a second directory.
  if (
    end.readUInt32LE(0) !== END ||
    stated !== directoryBytes ||
    total !== fileBytes ||
    end.readUInt16LE(20) > DIRECTORY_HEADER_BYTES + END_BYTES
  )
    throw ambiguous();
}
