import { LIMITS } from '#libs/platform/config';
import { Masker, type KnownSecrets } from '#libs/detectors';
import { hasMoreParts, isObject, rawElements } from '#libs/base/json';
import { ServerFailure } from '../failure.js';
import { InvalidMessage, readMessage, type Message } from '../protocol/message.js';

/** Makes messages of what a server sent. It throws a `ServerFailure` if that has none. */
export type Reader = (text: string) => Message[] | Promise<Message[]>;

export interface Part {
  readonly text: string;
  readonly message: Message;
}

/**
 * Everything that a server sends passes here, so its credentials go no further. On a caller's
 * connection they become that caller's placeholders, and on Gatehouse's own they are redacted.
 */
export function parseFromServer(
  text: string,
  secrets: readonly KnownSecrets[],
  placeholderKey?: string,
): Part[] {
  if (hasMoreParts(text, LIMITS.jsonParts))
    throw new ServerFailure(
      'outcome_unknown',
      `it sent a message over the limit of ${LIMITS.jsonParts} objects, arrays and keys`,
    );
  const value: unknown = JSON.parse(text);
  // A server of 2025-03-26 may batch.
  return Array.isArray(value) && value.length > 0
    ? rawElements(text).map((part, index) =>
        withoutCredentials(part, value[index], secrets, placeholderKey),
      )
    : [withoutCredentials(text, value, secrets, placeholderKey)];
}

function withoutCredentials(
  sent: string,
  value: unknown,
  secrets: readonly KnownSecrets[],
  placeholderKey?: string,
): Part {
  // Definitions are compared with their pins, so they must be the same for every caller.
  const masker = placeholderKey && !isListOfTools(value) ? new Masker(placeholderKey) : undefined;
  const text = secrets.reduce((json, known) => known.fromJson(json, masker?.mask), sent);
  if (text === sent) return { text, message: readMessage(text, value) };
  const message = readMessage(text, JSON.parse(text));
  return { text, message: { ...message, placeholders: masker?.placeholders } };
}

function isListOfTools(message: unknown): boolean {
  const result = isObject(message) ? message.result : undefined;
  return isObject(result) && Array.isArray(result.tools) && result.content === undefined;
}

export function unreadable(error: unknown): ServerFailure {
  if (error instanceof ServerFailure) return error;
  const cause = error instanceof InvalidMessage ? error.message : 'it is not JSON';
  return new ServerFailure('outcome_unknown', `it sent an invalid message: ${cause}`);
}

export function readFromServer(
  text: string,
  secrets: readonly KnownSecrets[],
  placeholderKey?: string,
): Message[] {
  try {
    return parseFromServer(text, secrets, placeholderKey).map(({ message }) => message);
  } catch (error) {
    throw unreadable(error);
  }
}
