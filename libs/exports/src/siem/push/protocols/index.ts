import type { SiemFormat } from '#libs/database';
import { PUSH_LIMITS } from '../limits.js';
import { ELASTIC } from './elastic.js';
import { formatOfUrl } from './format-of-url.js';
import { lines, verdictOf, withCause, type Protocol } from './protocol.js';
import { SENTINEL } from './sentinel.js';
import { SPLUNK } from './splunk.js';

/** Any collector that takes a POST, and says no more than its status. */
const plain = (mediaType: string, join: (items: readonly string[]) => string): Protocol => ({
  eventBytes: PUSH_LIMITS.eventBytes,
  item: (document) => JSON.stringify(document),
  async send(receiver, items) {
    const { url, headers: credentials } = receiver;
    const headers = { 'content-type': mediaType };
    const sent = await receiver.post({ url, credentials, headers, body: join(items) });
    const likely = sent.attempt.httpStatus === null ? undefined : formatOfUrl(url);
    return withCause(verdictOf(sent), likely && `this URL seems to need the format ${likely}`);
  },
});

export const PROTOCOLS: Readonly<Record<SiemFormat, Protocol>> = {
  ndjson: plain('application/x-ndjson', lines),
  json: plain('application/json', (items) => `[${items.join()}]`),
  splunk_hec: SPLUNK,
  elastic_bulk: ELASTIC,
  sentinel: SENTINEL,
};
