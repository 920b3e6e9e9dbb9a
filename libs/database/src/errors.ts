import pg from 'pg';
import { QueryFailedError } from 'typeorm';
import { describeError } from '#libs/platform/log';

const driverError = (error: unknown): unknown =>
  error instanceof QueryFailedError ? error.driverError : error;

export function isUniqueViolation(error: unknown, constraint: string): boolean {
  const cause = driverError(error);
  return (
    cause instanceof pg.DatabaseError && cause.code === '23505' && cause.constraint === constraint
  );
}

/** True for a statement that failed because of the server or the way to it, not of its own fault. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof QueryFailedError)) return false;
  const cause = driverError(error);
  return !(cause instanceof pg.DatabaseError) || /^(08|53|57|58|25006)/.test(cause.code ?? '');
}

export const DISK_FULL = "the database's disk is full";
const READ_ONLY = 'the database is read-only';
const UNAVAILABLE = 'the database is unavailable';

const LOST_ANSWER =
  /^(Query read timeout|Connection terminated unexpectedly|(read|write) E[A-Z]+)$/;

function reasonFor(error: unknown): string {
  const cause = driverError(error);
  if (!(cause instanceof pg.DatabaseError)) return UNAVAILABLE;
  if (cause.code === '25006') return READ_ONLY;
  return cause.code === '53100' ? DISK_FULL : UNAVAILABLE;
}

export class DatabaseUnavailable extends Error {
  /** The cause in words that any caller may hear. The message adds the server's own, with its paths and addresses. */
  readonly reason: string;

  constructor(cause: unknown) {
    const reason = reasonFor(cause);
    super(`${reason}: ${describeError(cause)}`, { cause });
    this.reason = reason;
  }

  /** The answer to a statement was lost or late. One that was refused, or found no connection, has stored nothing. */
  get mayHaveCommitted(): boolean {
    const cause = driverError(this.cause);
    // With class 08 a pooler reports that it lost the server.
    if (cause instanceof pg.DatabaseError) return /^(57P0[12]|08)/.test(cause.code ?? '');
    return cause instanceof Error && LOST_ANSWER.test(cause.message);
  }
}
