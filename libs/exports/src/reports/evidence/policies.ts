import { authenticEvents } from '#libs/audit';
import { PolicyVersion, type Database } from '#libs/database';
import { sha256 } from '#libs/audit/evidence';
import { eventView } from '#libs/contracts/events';
import type { Keyring } from '#libs/keyring';
import { ReportRefused } from '../format.js';
import type { Range } from './range.js';

interface Version {
  readonly version: number;
  readonly createdAt: Date;
  /** The event with its hash, as long as that has its detail. */
  readonly recorded?: { readonly seq: number; readonly sha256?: string };
}

/** Where the chain has a word on a version, that counts, and not the table's. */
function versionsOf(database: Database, keyring: Keyring): Promise<Version[]> {
  const { tenantId } = keyring;
  return database.forTenant(tenantId, async (tx) => {
    const rows = await tx.manager.find(PolicyVersion, {
      select: { version: true, createdAt: true },
      where: { tenantId },
    });
    const versions = new Map<number, Version>(rows.map((row) => [row.version, row]));
    for await (const event of authenticEvents(tx, keyring, 'policy.updated')) {
      const { policyVersion, sha256: digest } = eventView(event);
      const version = Number(policyVersion);
      versions.set(version, {
        version,
        createdAt: event.time,
        recorded: { seq: event.seq, sha256: digest },
      });
    }
    return [...versions.values()].sort((a, b) => a.version - b.version);
  });
}

/** One at a time, since each may be a mebibyte. */
export async function* policiesInForce(
  database: Database,
  keyring: Keyring,
  [from, to]: readonly [Date, Date],
  { after, last }: Range,
): AsyncGenerator<object> {
  const { tenantId } = keyring;
  const versions = await versionsOf(database, keyring);
  for (const [index, { version, createdAt, recorded }] of versions.entries()) {
    const next = versions[index + 1];
    const isInPeriod = createdAt <= to && (next?.createdAt ?? from) >= from;
    // The chain's order holds also where a clock has stepped, and its times do not.
    const isInRange =
      after < last &&
      recorded &&
      recorded.seq <= last &&
      (!next || (next.recorded?.seq ?? 0) > after);
    if (!isInPeriod && !isInRange) continue;
    const row = await database.forTenant(tenantId, ({ manager }) =>
      manager.findOneBy(PolicyVersion, { tenantId, version }),
    );
    const digest = sha256(row?.source ?? '');
    if (!row || (recorded && recorded.sha256 !== digest))
      throw new ReportRefused(
        `Version ${version} of the policy is missing, or is not the text that the chain recorded.`,
      );
    yield {
      version,
      createdAt,
      sha256: digest,
      recordedIn: recorded?.seq ?? null,
      source: row.source,
    };
  }
}
