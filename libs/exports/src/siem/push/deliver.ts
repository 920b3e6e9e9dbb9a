import type { StoredEvent } from '#libs/audit';
import type { SiemFormat, SiemRejectedEvent, Tenant } from '#libs/database';
import { ocsfEvent, ocsfStub } from '#libs/exports/reports';
import { PUSH_LIMITS } from './limits.js';
import { PROTOCOLS } from './protocols/index.js';
import type { Fault, Receiver, Verdict } from './protocols/protocol.js';
import { Sender } from './send.js';

export interface Batch {
  readonly format: SiemFormat;
  readonly batchSize: number;
  readonly tenant: Pick<Tenant, 'id' | 'slug'>;
  readonly events: readonly StoredEvent[];
  /** What is known of the events, if they were rejected before. */
  readonly retried: readonly Pick<SiemRejectedEvent, 'seq' | 'stubDelivered'>[];
}

export interface Outcome {
  readonly event: StoredEvent;
  readonly verdict: Verdict;
  /** The receiver refused the event, and took its stub. */
  readonly stubTaken: boolean;
}

const haveLasted = (failures: number): boolean =>
  failures >= PUSH_LIMITS.failuresBeforeSettingAside;

/** Sends the events, and a stub for each that is refused, so that no content can hide an event. */
export async function deliver(receiver: Receiver, batch: Batch): Promise<Outcome[]> {
  const { format, batchSize, tenant, events, retried } = batch;
  const stubbed = new Set(retried.filter((row) => row.stubDelivered).map(({ seq }) => seq));
  const areSuspect = retried.length > 0 || haveLasted(receiver.failures);
  const protocol = PROTOCOLS[format];
  const send = (items: string[]): Promise<Verdict[]> =>
    new Sender(protocol, receiver, batchSize, areSuspect).send(items);
  const keyOf = ({ hash }: StoredEvent): string => hash.toString('hex');

  const verdicts = await send(
    events.map((event) =>
      protocol.item(ocsfEvent(event, tenant, protocol.eventBytes), keyOf(event)),
    ),
  );
  // After a failure the receiver is left alone.
  const refused = verdicts.some(({ result }) => result === 'failed')
    ? []
    : events.filter(({ seq }, at) => verdicts[at]?.result === 'refused' && !stubbed.has(seq));
  const ofStubs = await send(
    refused.map((event) => protocol.item(ocsfStub(event, tenant), `${keyOf(event)}-stub`)),
  );
  const taken = new Set(refused.filter((_, at) => ofStubs[at]?.result === 'taken'));
  return verdicts.flatMap((verdict, at) => {
    const event = events[at];
    return event ? { event, verdict, stubTaken: taken.has(event) } : [];
  });
}

export const tookAny = (outcomes: readonly Outcome[]): boolean =>
  outcomes.some(({ verdict, stubTaken }) => verdict.result === 'taken' || stubTaken);

/** The first fault with that result. */
export const faultIn = (outcomes: readonly Outcome[], result: Fault['result']): Fault | undefined =>
  outcomes
    .map(({ verdict }) => verdict)
    .find((verdict): verdict is Fault => verdict.result === result);

/**
 * The first outcomes, which the cursor may pass: taken, or refused and to be set aside. A receiver
 * that takes nothing is more likely set up wrongly, so then a refusal counts only once it has lasted.
 */
export function passable(outcomes: readonly Outcome[], failures: number): Outcome[] {
  const isWorking = tookAny(outcomes);
  const hasLasted = haveLasted(failures);
  const passes = ({ verdict }: Outcome): boolean =>
    verdict.result === 'taken' ||
    (verdict.result === 'refused' &&
      (isWorking || (hasLasted && Number(verdict.httpStatus) < 500)));
  const end = outcomes.findIndex((outcome) => !passes(outcome));
  return outcomes.slice(0, end < 0 ? undefined : end);
}
