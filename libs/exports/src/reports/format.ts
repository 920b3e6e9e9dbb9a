import { ChainWalk, type ChainContext, type StoredEvent, type ChainVerdict } from '#libs/audit';
import type { Report, Tenant } from '#libs/database';

export interface Writing {
  readonly context: ChainContext;
  readonly report: Report;
  readonly tenant: Tenant;
}

export interface Covered {
  readonly events: number;
  readonly verdict: ChainVerdict;
}

export interface Format {
  readonly mediaType: string;
  readonly extension: string;
  write(writing: Writing): AsyncGenerator<string | Buffer, Covered>;
}

/** Its message is for the member who asked. */
export class ReportRefused extends Error {}

/**
 * The period's events, a page at a time. The whole chain is walked even for a short period, so no
 * altered time can hide an event unseen.
 */
export async function* fromEvents<Output>(
  { context, report }: Writing,
  take: (events: StoredEvent[]) => Output,
): AsyncGenerator<Output, Covered & { readonly walk: ChainWalk }> {
  const walk = await ChainWalk.begin(context, report.tenantId);
  const [from, to] = [report.fromTime ?? -Infinity, report.toTime ?? Infinity];
  let events = 0;
  for await (const page of walk.pages()) {
    const wanted = page.filter(({ time }) => time >= from && time <= to);
    events += wanted.length;
    yield take(wanted);
  }
  return { events, verdict: walk.verdict(), walk };
}
