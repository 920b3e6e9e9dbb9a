import type { MemoryReservation } from '#libs/platform/inbound';
import { describeSize } from '#libs/base/units';
import { ServerFailure } from '../failure.js';

/** The memory that a server's messages may take while they are read and passed on. */
export interface MemoryLimits {
  /** For one message. */
  readonly maxBytes: number;
  /** For all of them together. */
  readonly reserve?: () => MemoryReservation;
}

export function tooLarge(maxBytes: number): ServerFailure {
  return new ServerFailure(
    'outcome_unknown',
    `it sent a message over the size limit of ${describeSize(maxBytes)}`,
    { tooLarge: true },
  );
}

export const dropped = (cause: string): ServerFailure =>
  new ServerFailure('outcome_unknown', `its message was dropped, as ${cause}`, { ownDoing: true });

export function failureToReserve(
  bytes: number,
  reservation: MemoryReservation | undefined,
): ServerFailure | undefined {
  const refusal = reservation?.growTo(bytes);
  return refusal && dropped(refusal.message);
}
