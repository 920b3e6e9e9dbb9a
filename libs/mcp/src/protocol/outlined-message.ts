import { LIMITS } from '#libs/platform/config';
import { countValues, outlineOf, RawObject, type Outline } from '#libs/base/json';
import { describeSize } from '#libs/base/units';
import { InvalidMessage, messageOf, type Message } from './message.js';
import { META } from './versions.js';

/** A large message crosses from one thread to another as its text and an outline, never as its values. */

const LEVELS = { params: { _meta: {} }, result: { _meta: {} }, error: {} };

/** What the main thread parses at each level, if it is there. Arguments and contents are not among them. */
const READ = [
  ['params'],
  [
    ...['_meta', 'name', 'uri', 'cursor', 'nextCursor', 'level', 'progressToken', 'notifications'],
    ...['protocolVersion', 'supportedVersions', 'capabilities', 'clientInfo', 'serverInfo'],
    ...['instructions', 'ref', 'argument', 'context', 'completion', 'code', 'message'],
    ...['resultType', 'isError', 'requestState', 'inputRequests', 'inputResponses'],
  ],
  [...Object.values(META), 'traceparent', 'tracestate', 'baggage', 'gatehouse/model'],
].map((keys) => new Set(keys));

function valuesToRead(text: string, outline: Outline, level = 0): number {
  let values = 0;
  for (const [key, start, end, inner] of outline) {
    const value = text.slice(start, end).trim();
    if (inner) values += 1 + valuesToRead(value, inner, level + 1);
    else values += READ[level]?.has(key) ? countValues(value) : 1;
  }
  return values;
}

export const outlineOfMessage = (text: string): Outline => outlineOf(text, LEVELS);

/** For valid messages that came as one. It refuses those that would hold up the main thread after all. */
export function outlineWithinLimit(texts: readonly string[]): Outline[] {
  let values = 0;
  return texts.map((text) => {
    const outline = outlineOfMessage(text);
    if ((values += valuesToRead(text, outline)) <= LIMITS.protocolValues) return outline;
    throw new InvalidMessage(
      `a message over ${describeSize(LIMITS.largestInline)} is limited to ${LIMITS.protocolValues} values in the protocol's own fields`,
    );
  });
}

export const outlinedMessage = (text: string, outline: Outline): Message =>
  messageOf(RawObject.outlined(text, outline));
