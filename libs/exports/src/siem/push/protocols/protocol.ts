import { isObject, tryParse, type JsonObject } from '#libs/base/json';
import type { Post, Sent } from '#libs/exports/webhooks';
import type { SiemEndpoint } from '../endpoint.js';

export interface Fault {
  /** `refused` may be due to what was sent, `failed` is not, and `untried` was not sent. */
  readonly result: 'refused' | 'failed' | 'untried';
  readonly httpStatus: number | null;
  /** In Gatehouse's words: the receiver's may repeat a secret, or personal data. */
  readonly message: string;
  /** How long the receiver asked to be left alone. */
  readonly restMs?: number;
  /** The item that the receiver blames for the refusal of a request. */
  readonly blamed?: number;
}

export type Verdict = Fault | { readonly result: 'taken' };

export const TAKEN: Verdict = { result: 'taken' };

/** What a protocol needs of its destination. */
export interface Receiver extends SiemEndpoint {
  /** Changes with each edit and each failure. */
  readonly attemptId: string;
  /** Attempts that failed in a row. */
  readonly failures: number;
  post(request: Post): Promise<Sent>;
  sleep(ms: number): Promise<void>;
}

export interface Protocol {
  /** An event's detail is truncated past this. */
  readonly eventBytes: number;
  /** `key` is the same whenever the same document is sent. */
  item(document: JsonObject, key: string): string;
  /** One verdict on the request, or one on each item. */
  send(receiver: Receiver, items: readonly string[]): Promise<Verdict | Verdict[]>;
  /** What is wrong with a URL, if anything. */
  urlProblem?(url: URL): string | undefined;
}

export const lines = (items: readonly string[]): string => `${items.join('\n')}\n`;

export const isoTime = (time: unknown): string => new Date(Number(time)).toISOString();

export const failed = (httpStatus: number | null, message: string): Fault => ({
  result: 'failed',
  httpStatus,
  message,
});

export const isWebPage = ({ answer = '' }: Sent): boolean => /^\s*</.test(answer);

/** By the HTTP status alone. A 403 with a web page is a firewall's, which judges the body. */
export function verdictOf(sent: Sent): Verdict {
  const { httpStatus, error } = sent.attempt;
  if (error === null) return TAKEN;
  const isFirewall = httpStatus === 403 && isWebPage(sent);
  const isRefusal = isFirewall || [400, 413, 422].includes(httpStatus ?? 0);
  return {
    result: isRefusal ? 'refused' : 'failed',
    httpStatus,
    message: error,
    restMs: sent.restMs,
  };
}

/** A code from an answer, if it is no more than that. */
export const codeIn = (value: unknown): string | undefined =>
  typeof value === 'string' && /^[A-Za-z_]{1,60}$/.test(value) ? value : undefined;

export const withCause = (verdict: Verdict, cause?: string): Verdict =>
  verdict.result === 'taken' || !cause
    ? verdict
    : { ...verdict, message: `${verdict.message}: ${cause}` };

/** An object from an answer, or an empty one. */
export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const answerOf = ({ answer = '' }: Sent): JsonObject => objectIn(tryParse(answer));
