import { randomUUID } from 'node:crypto';
import { tlsRefusalIn, type Inbound } from '#libs/platform/egress';
import { clip, isObject, tryParse } from '#libs/base/json';
import { ServerFailure } from '../failure.js';
import { RPC_ERROR } from '../protocol/message.js';
import { discard, readText } from './http-body.js';
import type { MemoryLimits } from './memory-limits.js';

/** What a server said with an HTTP status of 300 or more. */
export interface HttpRejection {
  readonly status: number;
  readonly text: string;
  /** The message of its JSON-RPC error, or else all of its text. It may hold a credential. */
  readonly message: string;
  readonly code?: unknown;
  /** It has an id of the kind that Gatehouse gives its requests, or could not be read. */
  readonly mayBeAnswer: boolean;
}

/** Posts a message in the session. */
export type Probe = (text: string, signal: AbortSignal) => Promise<Inbound>;

const MAX_ERROR_BYTES = 2 ** 20;
/** The status already tells of the failure, so a body that never ends must not hold it up. */
const ERROR_TIMEOUT_MS = 2000;
const PROBE_TIMEOUT_MS = 5000;
const ABOUT_SESSION =
  /session|not initiali[sz]ed|no (active )?transport|connection not established/i;
/** Searched for in the text, so that an answer in a batch or an event stream counts too. */
const REQUEST_ID = /"id"\s*:\s*(\d|"\d+")/;
/** Others may be about credentials, load or a fault, none of which a new session mends. */
const MAY_MEAN_FORGOTTEN = [400, 404, 409, 410, 412, 422];

export async function readRejection(
  response: Inbound,
  limits: MemoryLimits,
): Promise<HttpRejection> {
  const giveUp = setTimeout(() => response.body.destroy(), ERROR_TIMEOUT_MS);
  const text = await readText(response, { ...limits, maxBytes: MAX_ERROR_BYTES }).catch(
    () => undefined,
  );
  clearTimeout(giveUp);
  const body = tryParse(text ?? '');
  const { error } = isObject(body) ? body : {};
  const { message, code } = isObject(error) ? error : {};
  return {
    status: response.statusCode,
    text: text ?? '',
    message: clip(typeof message === 'string' ? message : (text ?? ''), 2000),
    code,
    mayBeAnswer: text === undefined || REQUEST_ID.test(text),
  };
}

export function certificateFailure(
  { status, text }: HttpRejection,
  cert: string | undefined,
): ServerFailure | undefined {
  const cause = tlsRefusalIn(status, text, cert);
  return cause ? new ServerFailure('not_run', cause) : undefined;
}

async function rejectionOfPing(
  probe: Probe,
  limits: MemoryLimits,
): Promise<HttpRejection | undefined> {
  const ping = `{"jsonrpc":"2.0","id":"probe-${randomUUID()}","method":"ping"}`;
  const response = await probe(ping, AbortSignal.timeout(PROBE_TIMEOUT_MS)).catch(() => undefined);
  if (response && response.statusCode >= 300) return readRejection(response, limits);
  if (response) discard(response);
  return undefined;
}

const mayMeanForgotten = ({ status, message }: HttpRejection): boolean =>
  MAY_MEAN_FORGOTTEN.includes(status) || (status >= 400 && ABOUT_SESSION.test(message));

/**
 * The failure of a request, if the server has forgotten its session. The protocol says so with 404,
 * but servers use other statuses too, and the same ones for a tool's own errors. A ping tells them
 * apart. If it is turned away in the very same words about the session, the request was never read.
 */
export async function forgottenSession(
  rejection: HttpRejection,
  probe: Probe,
  limits: MemoryLimits,
  hasSessionId: boolean,
): Promise<ServerFailure | undefined> {
  const { status, message, mayBeAnswer } = rejection;
  const cause = `it answered HTTP ${status}, and has forgotten the session`;
  const namesSession = ABOUT_SESSION.test(message);
  if (!mayMeanForgotten(rejection) || !(hasSessionId || namesSession)) return undefined;
  const isNotFound = status === 404 && hasSessionId;
  if (isNotFound && !mayBeAnswer) return new ServerFailure('session_lost', cause);

  const other = await rejectionOfPing(probe, limits);
  if (!other || other.code === RPC_ERROR.methodNotFound || !mayMeanForgotten(other))
    return undefined;
  const wasUnread =
    other.status === status &&
    other.message === message &&
    (isNotFound || (status < 500 && namesSession));
  return new ServerFailure(wasUnread ? 'session_lost' : 'outcome_unknown', cause);
}
