import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { EVENTS } from '#libs/contracts/events';
import { unzip } from './unzip.js';

const TIME = '2026-03-04T09:30:00.123Z';

/** An event as the database gives it. */
export function storedEvent(seq, record, detail) {
  const bytes = Buffer.from(
    JSON.stringify({ id: `e${seq}`, time: TIME, actor: 'a', outcome: 'success', ...record }),
  );
  return {
    seq,
    time: new Date(TIME),
    record: bytes,
    hash: createHash('sha256').update(bytes).digest(),
    detail: detail && Buffer.from(JSON.stringify(detail)),
  };
}

/** Elasticsearch or OpenSearch maps a path as a date if its first value is one of these. */
export const DATE_LIKE = [
  TIME,
  '2026-03-04',
  '2026-03',
  '2026T09',
  '2026-03-04T09:30+01:00',
  '2026-03-04T09:30:00Europe/Berlin',
  '-2026-03-04',
  '2026/03/04',
  '2026/03/04 09:30:00',
];

const NUMBERS = [1, 0.5, 1e300, -(2 ** 63)];

/** Keys and values that nobody declared. Each round has other keys, and other types under the same. */
const undeclared = (round) => ({
  [`key${round}`]: 1,
  '': 1,
  '.': 1,
  'name.inner': 1,
  other_fields: { a: 1 },
  clash: [1, 'text', { a: 1 }, [1, {}]][round % 4],
});

/** A value with every field of a JSON Schema. Rounds differ in the alternatives that they take. */
function sampleOf(schema, round, text) {
  const one = (choices) => choices[round % choices.length];
  const inner = (part) => sampleOf(part, round, text);
  if (schema.anyOf ?? schema.oneOf) return inner(one(schema.anyOf ?? schema.oneOf));
  if ('const' in schema || schema.enum) return one(schema.enum ?? [schema.const]);
  switch (one([schema.type].flat())) {
    case 'string':
      return text;
    case 'integer':
      return round + 1;
    case 'number':
      return one(NUMBERS);
    case 'boolean':
      return round % 2 === 0;
    case 'null':
      return null;
    case 'array':
      return (schema.prefixItems ?? [schema.items, schema.items]).map(inner);
    case 'object': {
      const fields = Object.entries(schema.properties ?? {});
      return {
        ...(schema.additionalProperties && undeclared(round)),
        ...Object.fromEntries(fields.map(([name, part]) => [name, inner(part)])),
      };
    }
    default:
      return one([undeclared(round), text, 5, [text]]);
  }
}

/** Every type of event with every field, for each of these texts in all its text fields. */
export function sampleEvents(texts) {
  const schemas = Object.entries(EVENTS).map(([type, { detail, outcomes }]) => ({
    type,
    outcomes,
    schema: z.toJSONSchema(detail, { unrepresentable: 'any' }),
  }));
  let seq = 0;
  return texts.flatMap((text, round) =>
    schemas.map(({ type, outcomes, schema }) => {
      const record = { type, actor: text, outcome: outcomes[round % outcomes.length] };
      return storedEvent(++seq, record, { ...undeclared(round), ...sampleOf(schema, round, text) });
    }),
  );
}

/** The events that the releases stored. */
export const releasedEvents = () =>
  readdirSync('test/released')
    .filter((name) => /^\d/.test(name))
    .flatMap((version) => {
      const pack = new Map(unzip(readFileSync(`test/released/${version}/embedded-evidence.zip`)));
      const linesOf = (name) =>
        String(pack.get(name))
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line));
      const details = new Map(linesOf('details.jsonl').map(({ seq, detail }) => [seq, detail]));
      return linesOf('records.jsonl').map((record) =>
        storedEvent(record.seq, record, JSON.parse(details.get(record.seq) ?? 'null')),
      );
    });
