import { fromEvents, type Format } from '../format.js';
import { ocsfLine } from './event.js';

export const OCSF: Format = {
  mediaType: 'application/jsonl',
  extension: 'ocsf.jsonl',
  write: (writing) =>
    fromEvents(writing, (events) =>
      events.map((event) => `${ocsfLine(event, writing.tenant)}\n`).join(''),
    ),
};
