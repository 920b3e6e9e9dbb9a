import { createHash } from 'node:crypto';
import type { ReportSummary } from '#libs/database';
import type { Covered, Writing } from './format.js';
import { FORMATS, reportKey } from './formats.js';

/** Puts the report in storage, whole or not at all. */
export async function writeReport(writing: Writing): Promise<ReportSummary> {
  const { context, report } = writing;
  const digest = createHash('sha256');
  let bytes = 0;
  let covered: Covered | undefined;

  async function* content(): AsyncGenerator<string | Buffer> {
    covered = yield* FORMATS[report.format].write(writing);
  }
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const part of content()) {
      const chunk = typeof part === 'string' ? Buffer.from(part) : part;
      digest.update(chunk);
      bytes += chunk.length;
      yield chunk;
    }
  }
  await context.storage.write(reportKey(report), measured());
  if (!covered) throw new Error('the storage did not take the whole report');

  const { status, firstBadSeq } = covered.verdict;
  return {
    events: covered.events,
    bytes,
    sha256: digest.digest('hex'),
    chain: { status, firstBadSeq },
  };
}
