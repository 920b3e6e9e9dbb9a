import type { KeyObject } from 'node:crypto';
import type { Archive } from './archive.js';
import { PackFault, parseAs } from './fault.js';
import {
  checkpointSchema,
  detailLineSchema,
  FILES,
  PACK_LIMITS,
  recordSchema,
  sha256,
  type Checkpoint,
  type Manifest,
  type Position,
} from './format.js';
import { covers, NOTICE_TYPES, type PackNotices } from './notices.js';
import { isSigned } from './signatures.js';

export interface Walked {
  /** By the number of the erasure, how many of the pack's details it removed. */
  readonly erased: Map<number, number>;
  /** The hash at `watched`, if the pack reaches it. */
  readonly watchedHash: string | undefined;
}

/** Reads the records, their details and the checkpoints side by side, and throws at the first fault. */
export class PackWalk {
  private readonly records: AsyncGenerator<Buffer, undefined>;
  private readonly details: AsyncGenerator<Buffer, undefined>;
  private readonly checkpoints: AsyncGenerator<Buffer, undefined>;
  private readonly erased = new Map<number, number>();
  private at: Position;
  private nextCheckpoint: Checkpoint | undefined;
  /** The last record that a checkpoint has vouched for. */
  private vouched: number | undefined;

  constructor(
    archive: Archive,
    private readonly manifest: Manifest,
    private readonly keys: ReadonlyMap<string, KeyObject>,
    private readonly notices: PackNotices,
  ) {
    this.records = archive.lines(FILES.records, PACK_LIMITS.recordBytes);
    this.details = archive.lines(FILES.details, PACK_LIMITS.detailBytes);
    this.checkpoints = archive.lines(FILES.checkpoints, PACK_LIMITS.recordBytes);
    this.at = manifest.after;
  }

  async run(watched: number | undefined): Promise<Walked> {
    try {
      return await this.walk(watched);
    } finally {
      // A file that is left half read would keep the archive open.
      for (const lines of [this.records, this.details, this.checkpoints])
        await lines.return(undefined);
    }
  }

  private async walk(watched: number | undefined): Promise<Walked> {
    const { last } = this.manifest;
    let watchedHash: string | undefined;
    this.nextCheckpoint = await this.readCheckpoint();
    for (;;) {
      while (this.nextCheckpoint && this.nextCheckpoint.seq <= this.at.seq)
        await this.passCheckpoint(this.nextCheckpoint);
      if (this.at.seq === watched) watchedHash = this.at.hash;
      if (this.at.seq >= last.seq) break;
      this.at = await this.readRecord(this.at.seq + 1);
    }
    if (this.at.seq !== last.seq || this.at.hash !== last.hash)
      throw this.mismatch('the signed end of the pack');
    if (
      (await this.lineOf(this.records, last.seq + 1)) ??
      (await this.lineOf(this.details, last.seq + 1))
    )
      throw new PackFault('there is more after the signed end of the pack', last.seq + 1);
    if (this.nextCheckpoint || this.vouched !== last.seq)
      throw new PackFault('the pack does not end at a checkpoint');
    return { erased: this.erased, watchedHash };
  }

  private async lineOf(
    lines: AsyncGenerator<Buffer, undefined>,
    seq: number,
  ): Promise<Buffer | undefined> {
    try {
      return (await lines.next()).value;
    } catch (error) {
      throw error instanceof PackFault ? new PackFault(error.message, seq) : error;
    }
  }

  private async readRecord(seq: number): Promise<Position> {
    const line = await this.lineOf(this.records, seq);
    if (!line) throw new PackFault('the record is missing', seq);
    const record = parseAs(recordSchema, line, 'the record', seq);
    if (record.seq !== seq || record.tenant !== this.manifest.tenant.id)
      throw new PackFault('the record is missing, and another is in its place', seq);

    const detailLine = await this.lineOf(this.details, seq);
    const given = detailLine && parseAs(detailLineSchema, detailLine, 'the detail', seq);
    if (given?.seq !== seq) throw new PackFault('the detail is missing', seq);
    const hash = sha256(line);
    if (hash !== given.hash) throw new PackFault('the record does not match its hash', seq);
    // Both of the two fit their own hashes, so the earlier one is the first in doubt.
    if (record.prev !== this.at.hash)
      throw new PackFault(
        `record ${seq} does not follow the one before it`,
        Math.max(seq - 1, this.manifest.after.seq + 1),
      );

    const noticed = this.notices.hashes.get(seq);
    if (
      noticed === undefined ? NOTICE_TYPES.some((type) => type === record.type) : noticed !== hash
    )
      throw this.mismatch(`what ${FILES.notices} says of it`, seq);
    if ('erasedBy' in given) this.countErased(seq, given.erasedBy);
    else if (sha256(Buffer.from(given.salt, 'hex'), given.detail) !== record.detail)
      throw new PackFault('the detail does not match the record', seq);
    return { seq, hash };
  }

  private countErased(seq: number, erasedBy: number): void {
    const erasure = this.notices.erasures.get(erasedBy);
    if (!erasure || !covers(erasure, seq))
      throw new PackFault('the detail is missing, and no erasure accounts for it', seq);
    this.erased.set(erasedBy, (this.erased.get(erasedBy) ?? 0) + 1);
  }

  private async readCheckpoint(): Promise<Checkpoint | undefined> {
    const { value: line } = await this.checkpoints.next();
    return line && parseAs(checkpointSchema, line, 'a checkpoint');
  }

  private async passCheckpoint(checkpoint: Checkpoint): Promise<void> {
    const { tenant, seq, hash } = checkpoint;
    if (tenant !== this.manifest.tenant.id || !isSigned(checkpoint, this.keys))
      throw new PackFault(`the checkpoint at record ${seq} is not signed by the tenant's keys`);
    if (seq !== this.at.seq) throw new PackFault('the checkpoints are out of order');
    if (hash !== this.at.hash) throw this.mismatch(`the checkpoint at record ${seq}`);
    this.vouched = seq;
    this.nextCheckpoint = await this.readCheckpoint();
  }

  /** The links hold, so they were all made anew from somewhere after the last good checkpoint. */
  private mismatch(what: string, seq = this.at.seq): PackFault {
    const first = Math.min((this.vouched ?? this.manifest.after.seq) + 1, seq);
    return new PackFault(`the records from here to ${seq} do not lead to ${what}`, first);
  }
}
