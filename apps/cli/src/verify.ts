import { StartupError } from '#libs/platform/config';
import { verifyPack, type PackVerdict } from '#libs/audit/evidence';
import { CHAIN_EXIT } from './terminal/exit.js';
import { print } from './terminal/output.js';
import { safeJson } from './terminal/text.js';

function fingerprintIn(text: string): string {
  const digits = text.replace(/^\s*sha-?256:|[\s:]/gi, '').toLowerCase();
  if (!/^[\da-f]{64}$/.test(digits))
    throw new StartupError(
      '--key must be a fingerprint: the 64 hexadecimal digits that …/audit/public-keys gives.',
    );
  return digits;
}

function describe(verdict: PackVerdict, continues: boolean): string[] {
  if (verdict.status === 'broken') {
    const where = verdict.firstBadSeq === null ? '' : ` at record ${verdict.firstBadSeq}`;
    return [`broken${where}: ${verdict.reason}`];
  }
  const { status, manifest, signerChecked, gaps, erasures } = verdict;
  const { tenant, after, last, signer, createdAt, from, to } = manifest;
  const count = last.seq - after.seq;
  const range =
    count === 0
      ? `no records, after record ${last.seq}`
      : `${count} records, ${after.seq + 1} to ${last.seq}`;
  return [
    `${status}: ${range}, of ${tenant.slug} (${tenant.id}), signed at ${createdAt}`,
    `period: from ${from ?? 'the start'} to ${to && to < createdAt ? to : 'when it was signed'}`,
    `signer: ${signer}`,
    signerChecked
      ? 'The signer is the given key, or a successor of it.'
      : 'The signer was not checked, and anyone can make a pack: give --key the fingerprint that you trust.',
    ...(continues && status === 'intact' ? ['It continues the earlier pack.'] : []),
    ...gaps.map(
      ({ from, to, seq, time, reason }) =>
        `lost: records ${from} to ${to} of the history before a restore, as record ${seq} says at ${time}: ${reason}`,
    ),
    ...erasures
      .filter(({ inPack }) => inPack > 0)
      .map(
        ({ inPack, cause, seq, time, by, reason }) =>
          `erased: ${inPack} details, by ${by.id ?? 'Gatehouse'} (${cause}), as record ${seq} says at ${time}${reason ? `: ${reason}` : ''}`,
      ),
  ];
}

/** Returns the exit code. */
export async function verify(
  file: string,
  { key, after, json }: { key?: string; after?: string; json?: boolean },
): Promise<number> {
  const verdict = await verifyPack(file, {
    key: key === undefined ? undefined : fingerprintIn(key),
    after,
  }).catch((error: Error) => {
    throw 'syscall' in error
      ? new StartupError(`The pack must be a ZIP file that can be read: ${error.message}`)
      : error;
  });
  print(json ? safeJson(verdict) : describe(verdict, after !== undefined));
  return CHAIN_EXIT[verdict.status];
}
