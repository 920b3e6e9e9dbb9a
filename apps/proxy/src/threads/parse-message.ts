import { LIMITS } from '#libs/platform/config';
import {
  clip,
  decodeUtf8,
  findCaseVariant,
  hasMoreParts,
  isObject,
  JsonError,
  parseStrict,
  type JsonFault,
  type Outline,
} from '#libs/base/json';
import { InvalidMessage, META, outlineWithinLimit, readMessage, type Message } from '#libs/mcp';
import type { RejectionCode } from '#libs/contracts/codes';
import { fault, type BodyFault } from './body-fault.js';

const JSON_FAULTS: Record<JsonFault, RejectionCode> = {
  malformed: 'malformed_json',
  duplicate_key: 'duplicate_key',
  too_deep: 'too_deep',
};

const ENVELOPE_KEYS = new Set(['jsonrpc', 'id', 'method', 'params', 'result', 'error']);
const PARAMS_KEYS = new Set([
  'name',
  'arguments',
  '_meta',
  'task',
  'cursor',
  'requestId',
  'uri',
  'ref',
  'requestState',
  'inputResponses',
]);
const META_KEYS = new Set(['progressToken', ...Object.values(META)]);

export function parseClientMessage(bytes: Uint8Array): Message | BodyFault {
  return orFault(() => parseText(decodeUtf8(bytes)));
}

/** The same checks, for a thread to make. */
export function outlineClientMessage(
  bytes: Uint8Array,
): { text: string; outline: Outline } | BodyFault {
  return orFault(() => {
    const text = decodeUtf8(bytes);
    const message = parseText(text);
    if (message.kind === 'fault') return message;
    const [outline = []] = outlineWithinLimit([text]);
    return { text, outline };
  });
}

function parseText(text: string): Message | BodyFault {
  if (hasMoreParts(text, LIMITS.jsonParts))
    return fault(
      'body_too_large',
      `the body is over the limit of ${LIMITS.jsonParts} objects, arrays and keys`,
    );
  const value = parseStrict(text, LIMITS.jsonDepth);
  if (Array.isArray(value))
    return fault('batch_not_allowed', 'a batch is not accepted; send each message by itself');
  return ambiguityIn(value) ?? readMessage(text, value);
}

function orFault<Read>(read: () => Read): Read | BodyFault {
  try {
    return read();
  } catch (error) {
    if (error instanceof JsonError) return fault(JSON_FAULTS[error.fault], error.message);
    if (error instanceof InvalidMessage) return fault('invalid_message', error.message);
    throw error;
  }
}

/** A server that ignores case would read `Name` where the policy read `name`. */
function ambiguityIn(message: unknown): BodyFault | undefined {
  const member = (owner: unknown, key: string): unknown =>
    isObject(owner) ? owner[key] : undefined;
  const params = member(message, 'params');
  const levels = [
    [message, ENVELOPE_KEYS],
    [params, PARAMS_KEYS],
    [member(params, '_meta'), META_KEYS],
  ] as const;
  for (const [level, known] of levels) {
    const variant = isObject(level) && findCaseVariant(Object.keys(level), known);
    if (variant)
      return fault(
        'duplicate_key',
        `the key "${clip(variant.key)}" differs from "${variant.resembles}" only by case`,
      );
  }
  return undefined;
}
