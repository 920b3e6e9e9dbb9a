import { quoteDateLikeTexts } from '#libs/exports/reports';
import { PUSH_LIMITS } from '../limits.js';
import {
  answerOf,
  codeIn,
  failed,
  isoTime,
  lines,
  objectIn,
  TAKEN,
  verdictOf,
  withCause,
  type Protocol,
  type Verdict,
} from './protocol.js';

/** They come with a 400, and say nothing of the document. */
const OF_THE_INDEX = /^(index_closed|invalid_index_name|validation)_exception$/;

/** The error's type and field. The rest of its reason quotes the document. */
function causeOf(error: unknown): string | undefined {
  const { type, reason } = objectIn(error);
  const named = /(?:field|mapper|mapping for|introduction of) \[([\w.@]{1,100})\]/;
  const [, field] = named.exec(String(reason)) ?? [];
  const code = codeIn(type);
  return code && field ? `${code} in ${field}` : code;
}

/** Elasticsearch answers 201 for a document that it could not index, and kept aside for a while. */
const isInFailureStore = (item: unknown): boolean =>
  objectIn(objectIn(item).create).failure_store === 'used';

function verdictOnItem(item: unknown): Verdict {
  if (isInFailureStore(item))
    return { result: 'refused', httpStatus: 201, message: 'an event went to the failure store' };
  const { status, error } = objectIn(objectIn(item).create);
  if (typeof status !== 'number' || !Number.isInteger(status) || status < 200 || status > 599)
    return failed(200, 'the answer gives an event no status');
  // With 409, an earlier attempt has stored it.
  if (status < 300 || status === 409) return TAKEN;
  const isRefusal =
    [400, 413, 500].includes(status) && !OF_THE_INDEX.test(String(objectIn(error).type));
  const message = `the receiver answered ${status} for an event`;
  return withCause(
    { result: isRefusal ? 'refused' : 'failed', httpStatus: status, message },
    causeOf(error),
  );
}

/** The Bulk API of Elasticsearch and OpenSearch. A data stream needs `create` and `@timestamp`. */
export const ELASTIC: Protocol = {
  eventBytes: PUSH_LIMITS.eventBytes,

  item: (document, key) =>
    `${JSON.stringify({ create: { _id: key } })}\n${JSON.stringify({ '@timestamp': isoTime(document.time), ...quoteDateLikeTexts(document) })}`,

  urlProblem: ({ pathname }) =>
    /[^/]\/_bulk\/?$/.test(pathname)
      ? undefined
      : 'must end in /NAME/_bulk, with the name of an index or a data stream',

  async send(receiver, items) {
    const { url, headers: credentials } = receiver;
    const headers = { 'content-type': 'application/x-ndjson' };
    const sent = await receiver.post({ url, credentials, headers, body: lines(items) });
    const [verdict, answer] = [verdictOf(sent), answerOf(sent)];
    if (verdict.result !== 'taken') return withCause(verdict, causeOf(answer.error));
    const results: unknown[] = Array.isArray(answer.items) ? answer.items : [];
    if (answer.errors === false && !results.some(isInFailureStore)) return TAKEN;
    if (results.length === items.length) return results.map(verdictOnItem);
    return failed(sent.attempt.httpStatus, 'the answer is not that of the Bulk API');
  },
};
