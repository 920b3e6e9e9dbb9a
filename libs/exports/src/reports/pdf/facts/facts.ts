import type { ChainVerdict } from '#libs/audit';
import type { Report, Tenant } from '#libs/database';
import type { Erasure, Gap } from '#libs/audit/evidence';
import type { Digest } from './digest.js';
import type { CurrentAccess } from './current-access.js';
import type { Span } from './timeline.js';

/** All that the report says. */
export interface ReportFacts {
  readonly report: Pick<Report, 'id' | 'fromTime' | 'toTime'>;
  readonly tenant: Pick<
    Tenant,
    'id' | 'slug' | 'name' | 'createdAt' | 'retentionDays' | 'legalHold'
  >;
  readonly madeAt: Date;
  readonly digest: Digest;
  readonly verdict: ChainVerdict;
  readonly currentAccess: CurrentAccess;
  /** These two are of the whole chain: a later erasure or restore can reach into the period. */
  readonly erasures: readonly Erasure[];
  readonly gaps: readonly Gap[];
  /** Of the signing keys, oldest first. */
  readonly fingerprints: readonly string[];
}

/** The part of the period in which the tenant existed. `from` is past `to` if there is none. */
export function spanOf({ report, tenant, madeAt }: ReportFacts): Span {
  return {
    from: Math.max(Number(report.fromTime ?? -Infinity), Number(tenant.createdAt)),
    to: Math.min(Number(report.toTime ?? Infinity), Number(madeAt)),
  };
}
