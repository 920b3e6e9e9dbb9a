import readBody from 'raw-body';
import type { DeliveryAttempt } from '#libs/database';
import type { CookieJar, Egress, Inbound } from '#libs/platform/egress';
import { clip } from '#libs/base/json';
import { NOT_TLS } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';
import { WEBHOOK_LIMITS } from './limits.js';

export interface Post {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** Headers that the tenant stored. */
  readonly credentials?: Readonly<Record<string, string>>;
  readonly cookies?: CookieJar;
  readonly body: string;
  /** Reads an answer of up to this size. */
  readonly answerBytes?: number;
}

export interface Sent {
  readonly attempt: DeliveryAttempt;
  /** How long the receiver asked to be left alone. */
  readonly restMs: number;
  /** The body, if it was asked for and came whole. It must not be stored: it may repeat the URL. */
  readonly answer?: string;
}

/** A certificate's names can reach this text, and jsonb does not take every character. */
const printable = (error: unknown): string =>
  clip(describeError(error).replace(/[^ -~]/g, ' '), 400);

const failureOf = (error: unknown): string =>
  NOT_TLS.test(describeError(error))
    ? 'the receiver does not speak TLS at this port: correct the port, or use http in place of https'
    : printable(error);

function restAskedFor(retryAfter: unknown): number {
  const text = String(retryAfter);
  const ms = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return ms > 0 ? Math.min(ms, WEBHOOK_LIMITS.retryAfterMs) : 0;
}

function faultOf(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  const redirect = status >= 300 && status < 400 ? ', and redirects are not followed' : '';
  return `the receiver answered with HTTP ${status}${redirect}`;
}

async function textOf({ body }: Inbound, limit?: number): Promise<string | undefined> {
  try {
    if (limit) return await readBody(body, { limit, encoding: true });
    await body.dump();
  } catch {
    body.on('error', () => undefined).destroy();
  }
  return undefined;
}

/** One attempt, which never throws. */
export async function post(
  egress: Egress,
  { url, headers, credentials = {}, cookies, body, answerBytes }: Post,
  timeoutMs: number,
): Promise<Sent> {
  const startedAt = new Date();
  const ended = (httpStatus: number | null, error: string | null): DeliveryAttempt => ({
    at: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    httpStatus,
    error,
  });
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const answer = await egress.request({
      url: new URL(url),
      method: 'POST',
      headers,
      credentials: { origin: new URL(url).origin, headers: credentials },
      cookies,
      body,
      followRedirects: false,
      signal,
    });
    const text = await textOf(answer, answerBytes);
    const fault = faultOf(answer.statusCode);
    const restMs = fault ? restAskedFor(answer.headers['retry-after']) : 0;
    return { attempt: ended(answer.statusCode, fault), restMs, answer: text };
  } catch (error) {
    const cause = signal.aborted
      ? `the receiver did not answer within ${timeoutMs / 1000} s`
      : failureOf(error);
    return { attempt: ended(null, cause), restMs: 0 };
  }
}

/** A damaged key or row counts as an attempt, so that it shows in the log and blocks no other. */
export function unsent(cause: unknown): Sent {
  const error = `the message could not be made: ${printable(cause)}`;
  const at = new Date().toISOString();
  return { attempt: { at, durationMs: 0, httpStatus: null, error }, restMs: 0 };
}
