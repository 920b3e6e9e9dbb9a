import type { StoredEvent } from '#libs/audit';
import { eventView } from '#libs/contracts/events';
import { fromEvents, type Format } from './format.js';

/** `proof` has the exact hashed bytes, so that a reader can check the links without Gatehouse. */
function jsonLine(event: StoredEvent): string {
  const proof = {
    record: event.record.toString(),
    mac: event.mac.toString('hex'),
    salt: event.salt?.toString('hex'),
    detail: event.detail?.toString(),
  };
  return `${JSON.stringify({ ...eventView(event), proof })}\n`;
}

export const JSONL: Format = {
  mediaType: 'application/jsonl',
  extension: 'jsonl',
  write: (writing) => fromEvents(writing, (events) => events.map(jsonLine).join('')),
};
