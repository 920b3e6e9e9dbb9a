import { LIMITS } from '#libs/config';
import { inspectAnswer, KnownSecrets, Masker, type Finding } from '#libs/inspect';
import { isObject, type JsonObject, type Outline } from '#libs/json';
import { outlineOfMessage, outlineWithinLimit, parseFromServer, unreadable } from '#libs/mcp';

export const STORED_CREDENTIAL = 'stored_credential';

export interface Outlined {
  /** A message has no text here if it is all of what was sent, so that this is not copied back. */
  readonly text?: string;
  readonly outline: Outline;
  readonly placeholders?: readonly string[];
}

/** A failure is returned, since one that is thrown loses its class on the way. */
export function outlineFromServer(sent: {
  readonly text: string;
  readonly secrets: readonly (readonly string[])[];
  readonly placeholderKey?: string;
}): Outlined[] | { readonly failure: string } {
  try {
    const secrets = sent.secrets.map((values) => new KnownSecrets(values));
    const parts = parseFromServer(sent.text, secrets, sent.placeholderKey);
    return outlineWithinLimit(parts.map(({ text }) => text)).map((outline, index) => {
      const { text, message } = parts[index] ?? {};
      return {
        outline,
        text: text === sent.text ? undefined : text,
        placeholders: message?.placeholders,
      };
    });
  } catch (error) {
    return { failure: unreadable(error).message };
  }
}

export interface Inspected {
  /** The message without its secrets, if it lost any. */
  readonly clean?: { readonly text: string; readonly outline: Outline };
  readonly placeholders: readonly string[];
  /** The kinds of secret that were masked, and of those that the policy left in. */
  readonly secrets: readonly string[];
  readonly unmasked: readonly string[];
  readonly injection: readonly Finding[];
}

export function inspectFromServer(sent: {
  readonly message: string;
  readonly placeholderKey: string;
  /** For a tool whose job is to return secrets: the only ones to mask. */
  readonly maskOnly?: readonly string[];
}): Inspected {
  const { message, placeholderKey, maskOnly } = sent;
  const masker = new Masker(placeholderKey);
  const inspected = (
    text: string,
    found: Omit<Inspected, 'clean' | 'placeholders'>,
  ): Inspected => ({
    ...found,
    clean: found.secrets.length > 0 ? { text, outline: outlineOfMessage(text) } : undefined,
    placeholders: masker.placeholders,
  });
  if (!maskOnly) {
    const { json, secrets, injection } = inspectAnswer(message, masker);
    return inspected(json, { secrets, unmasked: [], injection });
  }
  const text = new KnownSecrets(maskOnly).fromJson(message, masker.mask);
  const { secrets: unmasked, injection } = inspectAnswer(text, new Masker(placeholderKey));
  return inspected(text, {
    secrets: text === message ? [] : [STORED_CREDENTIAL],
    unmasked,
    injection,
  });
}

/** The URIs of the last resources that a result links to. */
export function findLinks({ result, atMost }: { result: string; atMost: number }): string[] {
  const { content } = JSON.parse(result) as JsonObject;
  return (Array.isArray(content) ? (content as unknown[]) : [])
    .flatMap((item) => (isObject(item) && item.type === 'resource_link' ? [item.uri] : []))
    .filter((uri): uri is string => typeof uri === 'string' && uri.length <= LIMITS.uriLength)
    .slice(-atMost);
}
