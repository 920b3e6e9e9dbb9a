import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import { Archive } from './archive.js';
import { PackFault, parseAs } from './fault.js';
import {
  FILES,
  keysSchema,
  MANIFEST,
  MANIFEST_SIGNATURE,
  manifestSchema,
  PACK_FORMAT,
  PACK_LIMITS,
  type Manifest,
} from './format.js';
import { readNotices, type Erasure, type Gap } from './notices.js';
import { isManifestSigned, readKeys } from './signatures.js';
import { PackWalk } from './walk-pack.js';

export interface VerifyOptions {
  /** The fingerprint of the key that must have signed, itself or through its successors. */
  readonly key?: string;
  /** An earlier pack, which this one must continue. */
  readonly after?: string;
}

interface ValidPack {
  readonly status: 'intact' | 'gap';
  readonly manifest: Manifest;
  readonly signerChecked: boolean;
  /** The fingerprints of the signer and of the keys before it, oldest first. */
  readonly lineage: readonly string[];
  readonly gaps: readonly Gap[];
  readonly erasures: readonly (Erasure & { readonly inPack: number })[];
}

export type PackVerdict =
  | ValidPack
  | { readonly status: 'broken'; readonly firstBadSeq: number | null; readonly reason: string };

/** Needs no network, database or secret. It throws only if a file cannot be opened. */
export async function verifyPack(
  file: string,
  { key, after }: VerifyOptions = {},
): Promise<PackVerdict> {
  try {
    const earlier =
      after === undefined
        ? undefined
        : await check(after).catch((error: unknown) => {
            throw error instanceof PackFault
              ? new PackFault(`the earlier pack is not intact: ${error.message}`)
              : error;
          });
    const { watchedHash, ...pack } = await check(file, key, earlier?.manifest.last.seq);
    if (earlier) requireContinues(pack, earlier, watchedHash);
    return pack;
  } catch (error) {
    if (!(error instanceof PackFault)) throw error;
    return { status: 'broken', firstBadSeq: error.seq ?? null, reason: error.message };
  }
}

async function check(
  file: string,
  key?: string,
  watched?: number,
): Promise<ValidPack & { watchedHash: string | undefined }> {
  const archive = await Archive.open(file);
  try {
    const { manifest, keys } = await readSigned(archive);
    const listed = [...keys.keys()];
    const lineage = listed.slice(0, listed.indexOf(manifest.signer) + 1);
    if (key !== undefined && !lineage.includes(key))
      throw new PackFault(
        `it is signed by ${manifest.signer}, which is neither the given key nor a successor of it`,
      );

    const names = listedFiles(archive, manifest);
    archive.requireAtMost(FILES.notices, PACK_LIMITS.noticeBytes);
    for (const name of [FILES.keys, FILES.notices]) await requireUnchanged(archive, manifest, name);
    const notices = await readNotices(
      manifest.tenant.id,
      archive.lines(FILES.notices, PACK_LIMITS.noticeLineBytes),
    );
    // After the walk, which can name a record where a file's hash cannot.
    const { erased, watchedHash } = await new PackWalk(archive, manifest, keys, notices).run(
      watched,
    );
    for (const name of names) await requireUnchanged(archive, manifest, name);

    const erasures = [...notices.erasures.values()].map((erasure) => ({
      ...erasure,
      inPack: erased.get(erasure.seq) ?? 0,
    }));
    const { gaps } = notices;
    return {
      status: gaps.length > 0 ? 'gap' : 'intact',
      manifest,
      signerChecked: key !== undefined,
      lineage,
      gaps,
      erasures,
      watchedHash,
    };
  } finally {
    archive.close();
  }
}

async function readSigned(
  archive: Archive,
): Promise<{ manifest: Manifest; keys: Map<string, KeyObject> }> {
  const bytes = await archive.whole(MANIFEST);
  const { format, version } = parseAs(
    z.object({ format: z.unknown().optional(), version: z.unknown().optional() }),
    bytes,
    MANIFEST,
  );
  if (format !== PACK_FORMAT) throw new PackFault('it is not an evidence pack');
  if (version !== 1)
    throw new PackFault('its format is not version 1, so it needs a newer verifier');

  const manifest = parseAs(manifestSchema, bytes, MANIFEST);
  const keys = readKeys(
    manifest.tenant.id,
    parseAs(keysSchema, await archive.whole(FILES.keys), FILES.keys),
  );
  if (
    !isManifestSigned(
      bytes,
      keys.get(manifest.signer),
      (await archive.whole(MANIFEST_SIGNATURE)).toString(),
    )
  )
    throw new PackFault(
      `${MANIFEST} does not match its signature; it was changed, if only in its line endings`,
    );
  return { manifest, keys };
}

/** The names that the manifest must cover. The archive has these files, and no others. */
function listedFiles(archive: Archive, { files }: Manifest): Set<string> {
  const names = new Set([...Object.values(FILES), ...Object.keys(files)]);
  const present = archive.names.filter((name) => name !== MANIFEST && name !== MANIFEST_SIGNATURE);
  for (const name of Object.values(FILES))
    if (!present.includes(name)) throw new PackFault(`${name} is missing`);
  if (present.some((name) => !Object.hasOwn(files, name)))
    throw new PackFault(`it has a file that ${MANIFEST} does not list`);
  if (present.length < names.size) throw new PackFault(`it lacks a file that ${MANIFEST} lists`);
  return names;
}

async function requireUnchanged(
  archive: Archive,
  { files }: Manifest,
  name: string,
): Promise<void> {
  const signed = Object.hasOwn(files, name) ? files[name] : undefined;
  if (signed?.bytes !== archive.sizeOf(name) || signed.sha256 !== (await archive.digestOf(name)))
    throw new PackFault(`${name} is not the file that was signed`);
}

function requireContinues(
  { manifest, lineage, gaps }: ValidPack,
  { manifest: earlier, gaps: known }: ValidPack,
  hashThere: string | undefined,
): void {
  const { seq, hash } = earlier.last;
  if (manifest.tenant.id !== earlier.tenant.id)
    throw new PackFault("the earlier pack is another tenant's");
  if (!lineage.includes(earlier.signer))
    throw new PackFault("its signer is neither the earlier pack's nor a successor of that");
  if (manifest.after.seq > seq)
    throw new PackFault(`records ${seq + 1} to ${manifest.after.seq} are in neither pack`, seq + 1);
  // A pack that shows a gap is of the history after it, so that gap did not lose its records.
  const since = gaps.filter(
    (gap) => !known.some(({ seq, time }) => seq === gap.seq && time === gap.time),
  );
  if (hashThere === hash || since.some(({ from, to }) => from <= seq && seq <= to)) return;
  throw hashThere === undefined
    ? new PackFault(
        `it ends before the earlier pack does, at record ${seq}; check that the two are not swapped`,
        manifest.last.seq + 1,
      )
    : new PackFault(
        `it does not continue the earlier pack: their histories differ at record ${seq} or before`,
        seq,
      );
}
