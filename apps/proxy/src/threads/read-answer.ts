import { Overloaded } from '#libs/platform/inbound';
import type { KnownSecrets } from '#libs/detectors';
import { dropped, outlinedMessage, readFromServer, ServerFailure, type Message } from '#libs/mcp';
import { isLarge, onAnswer } from './pool.js';

/** As `readFromServer`, but a large message is parsed in another thread. */
export function readAnswer(
  tenantId: string,
  text: string,
  secrets: readonly KnownSecrets[],
  placeholderKey?: string,
): Message[] | Promise<Message[]> {
  return isLarge(text.length)
    ? readLarge(tenantId, text, secrets, placeholderKey)
    : readFromServer(text, secrets, placeholderKey);
}

async function readLarge(
  tenantId: string,
  text: string,
  secrets: readonly KnownSecrets[],
  placeholderKey: string | undefined,
): Promise<Message[]> {
  const sent = { text, secrets: secrets.map(({ values }) => values), placeholderKey };
  const read = await onAnswer(tenantId, text.length, 'outlineFromServer', sent).catch(
    (error: unknown) => {
      throw dropped(error instanceof Overloaded ? error.message : 'Gatehouse failed to read it');
    },
  );
  if ('failure' in read) throw new ServerFailure('outcome_unknown', read.failure);
  return read.map((part) => ({
    ...outlinedMessage(part.text ?? text, part.outline),
    placeholders: part.placeholders,
  }));
}
