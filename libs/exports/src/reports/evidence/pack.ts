import {
  ChainWalk,
  checkpointAt,
  checkpointsBetween,
  publicKeysOf,
  signerOf,
  type Notices,
  type StoredEvent,
} from '#libs/audit';
import {
  FILES,
  GENESIS,
  MANIFEST,
  MANIFEST_SIGNATURE,
  PACK_FORMAT,
  signManifest,
  type DetailLine,
  type Manifest,
  type NoticeLine,
} from '#libs/audit/evidence';
import { Keyring } from '#libs/keyring';
import { ReportRefused, type Covered, type Format, type Writing } from '../format.js';
import { Draft } from './draft.js';
import { GUIDE } from './guide.js';
import { policiesInForce } from './policies.js';
import { rangeOf, type Range } from './range.js';

export const EVIDENCE: Format = {
  mediaType: 'application/zip',
  extension: 'zip',
  async *write(writing) {
    const draft = await Draft.begin();
    try {
      const { covered, signed } = await fill(draft, writing);
      yield* draft.zip(signed);
      return covered;
    } finally {
      await draft.discard();
    }
  },
};

function detailLine({ seq, hash, salt, detail }: StoredEvent, notices: Notices): DetailLine {
  const record = { seq, hash: hash.toString('hex') };
  return salt && detail
    ? { ...record, salt: salt.toString('hex'), detail: detail.toString() }
    : { ...record, erasedBy: notices.erasureOf(seq)?.seq ?? 0 };
}

/** `goesOn`: the period lasts past its last record, and so may have had records that were lost. */
function noticesAbout(
  { after, last }: Range,
  goesOn: boolean,
  { erasures, gaps }: Notices,
): NoticeLine[] {
  const touches = (first: number, end: number): boolean => first <= last && end > after;
  return [
    ...erasures.filter(
      ({ seq, ranges }) => touches(seq, seq) || ranges.some(([first, end]) => touches(first, end)),
    ),
    // From the first lost number to the gap's own record, or to the last lost one if that is higher.
    ...gaps.filter(({ seq, from, to }) => touches(goesOn ? from - 1 : from, Math.max(seq, to))),
  ]
    .sort((a, b) => a.seq - b.seq)
    .map(({ line }) => line);
}

/** The walk goes on to the chain's end, so that the later checkpoints vouch for the range too. */
async function copyRecords(
  draft: Draft,
  { context, report }: Writing,
): Promise<{
  walk: ChainWalk;
  range: Range;
  before?: StoredEvent;
  first?: StoredEvent;
  last: StoredEvent;
}> {
  let range: Range = { after: 0, last: 0 };
  const walk = await ChainWalk.begin(
    context,
    report.tenantId,
    async (tx, end) => (range = await rangeOf(tx, report, end)).after,
  );
  const ends = new Map<number, StoredEvent>();
  for await (const page of walk.pages()) {
    if (walk.isBroken) break;
    for (const event of page)
      if ([range.after, range.after + 1, range.last].includes(event.seq))
        ends.set(event.seq, event);
    const wanted = page.filter(({ seq }) => seq > range.after && seq <= range.last);
    const [from, to] = [wanted[0]?.seq, wanted.at(-1)?.seq];
    if (!from || !to) continue;
    await draft.append(
      FILES.records,
      wanted.map(({ record }) => `${record.toString()}\n`).join(''),
    );
    await draft.appendLines(
      FILES.details,
      wanted.map((event) => detailLine(event, walk.notices)),
    );
    await draft.appendLines(
      FILES.checkpoints,
      await context.database.forTenant(report.tenantId, (tx) => checkpointsBetween(tx, from, to)),
    );
  }
  const { status, firstBadSeq, reason } = walk.verdict();
  if (status === 'broken')
    throw new ReportRefused(
      `The chain is broken at record ${firstBadSeq}, so no pack can vouch for it: ${reason}.`,
    );
  const last = ends.get(range.last);
  if (!last) throw new ReportRefused("The period ends before the tenant's first record.");
  return { walk, range, before: ends.get(range.after), first: ends.get(range.after + 1), last };
}

async function fill(
  draft: Draft,
  writing: Writing,
): Promise<{ covered: Covered; signed: Record<string, string> }> {
  const { context, report, tenant } = writing;
  const { walk, range, before, first, last } = await copyRecords(draft, writing);
  // Anew, for a key that has signed one of these checkpoints since the walk began.
  const keyring = await context.database.forTenant(tenant.id, (tx) =>
    Keyring.load(tx, context.masterKey),
  );
  const checkpoint = await checkpointAt(context, keyring, last);
  await draft.appendLines(FILES.checkpoints, [checkpoint]);
  const notices = noticesAbout(range, (report.toTime ?? Infinity) > last.time, walk.notices);
  await draft.appendLines(FILES.notices, notices);
  await draft.append(FILES.keys, `${JSON.stringify(publicKeysOf(keyring), null, 2)}\n`);
  await draft.append(FILES.guide, GUIDE);
  for await (const policy of policiesInForce(
    context.database,
    keyring,
    [report.fromTime ?? first?.time ?? last.time, report.toTime ?? last.time],
    range,
  ))
    await draft.appendLines(FILES.policies, [policy]);

  const signer = signerOf(keyring);
  const manifest: Manifest = {
    format: PACK_FORMAT,
    version: 1,
    tenant: { id: tenant.id, slug: tenant.slug, name: tenant.name },
    createdAt: checkpoint.time,
    from: report.fromTime?.toISOString() ?? null,
    to: report.toTime?.toISOString() ?? null,
    after: { seq: range.after, hash: before?.hash.toString('hex') ?? GENESIS },
    last: { seq: checkpoint.seq, hash: checkpoint.hash },
    signer: signer.fingerprint,
    files: draft.finish(),
  };
  const text = `${JSON.stringify(manifest, null, 2)}\n`;
  const hasGap = walk.notices.gaps.some(({ line }) => notices.includes(line));
  return {
    covered: {
      events: range.last - range.after,
      verdict: { ...walk.verdict(), status: hasGap ? 'gap' : 'intact' },
    },
    signed: { [MANIFEST]: text, [MANIFEST_SIGNATURE]: signManifest(signer, Buffer.from(text)) },
  };
}
