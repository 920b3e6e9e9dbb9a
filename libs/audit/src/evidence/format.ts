import { createHash } from 'node:crypto';
import { z } from 'zod';

/** The format of docs/reference/evidence-format.md. Released packs and checkpoints depend on every byte of it. */

export const PACK_FORMAT = 'gatehouse-evidence';
export const GENESIS = '0'.repeat(64);

/** The files that the manifest covers. */
export const FILES = {
  records: 'records.jsonl',
  details: 'details.jsonl',
  checkpoints: 'checkpoints.jsonl',
  notices: 'notices.jsonl',
  keys: 'keys.json',
  policies: 'policies.jsonl',
  guide: 'README.txt',
} as const;
export const MANIFEST = 'manifest.json';
export const MANIFEST_SIGNATURE = 'manifest.sig';

export const PACK_LIMITS = {
  entries: 1000,
  smallFileBytes: 4 * 2 ** 20,
  noticeBytes: 64 * 2 ** 20,
  noticeLineBytes: 256 * 1024,
  erasedRanges: 500_000,
  recordBytes: 4096,
  detailBytes: 16 * 2 ** 20,
} as const;

export const sha256 = (...parts: (string | Buffer)[]): string =>
  parts.reduce((digest, part) => digest.update(part), createHash('sha256')).digest('hex');

const hash = z.string().regex(/^[\da-f]{64}$/);
const seq = z.int().min(0);
const time = z.iso.datetime();
const signature = z.string().regex(/^[A-Za-z\d+/]{85}[AQgw]==$/);

export const checkpointSchema = z.object({
  version: z.literal(1),
  tenant: z.uuid(),
  seq,
  hash,
  time,
  key: hash,
  signature,
});

export const keysSchema = z
  .array(
    z.object({
      keyId: z.string(),
      fingerprint: hash,
      publicKey: z.string(),
      endorsement: signature.nullable(),
    }),
  )
  .min(1);

export const manifestSchema = z.object({
  format: z.literal(PACK_FORMAT),
  version: z.literal(1),
  tenant: z.object({ id: z.uuid(), slug: z.string(), name: z.string() }),
  createdAt: time,
  from: time.nullable(),
  to: time.nullable(),
  /** The record just before the pack's first, and its last. They are the same in an empty pack. */
  after: z.object({ seq, hash }),
  last: z.object({ seq, hash }),
  signer: hash,
  files: z.record(z.string(), z.object({ bytes: z.int().min(0), sha256: hash })),
});

export const recordSchema = z.object({
  version: z.literal(1),
  tenant: z.string(),
  seq,
  time: z.string(),
  type: z.string(),
  prev: hash,
  detail: hash,
});

const detail = { salt: z.string().regex(/^[\da-f]{32}$/), detail: z.string() };
export const detailLineSchema = z.union([
  z.object({ seq, hash, ...detail }),
  z.object({ seq, hash, erasedBy: seq }),
]);
export const noticeLineSchema = z.object({ record: z.string(), ...detail });

export type Checkpoint = z.infer<typeof checkpointSchema>;
export type PublicKey = z.infer<typeof keysSchema>[number];
export type Manifest = z.infer<typeof manifestSchema>;
export type DetailLine = z.infer<typeof detailLineSchema>;
export type NoticeLine = z.infer<typeof noticeLineSchema>;
export type Position = Manifest['last'];
