import { z } from 'zod';
import { isObject, tryParse, type JsonObject } from '#libs/base/json';
import type { EventType } from '#libs/contracts/event-types';
import { EVENTS, type DetailOf } from './events.js';

type KeyOfAny<Union> = Union extends unknown ? keyof Union : never;
type ValueInAny<Union, Key> = Union extends unknown ? Union[Key & keyof Union] : never;

/** Every field of any type's detail. Most readers list all types, and an erased event has no field. */
export type EventFields = {
  readonly [Key in KeyOfAny<DetailOf<EventType>>]?: ValueInAny<DetailOf<EventType>, Key>;
};

/** An event as the API and the reports show it. All of it comes from the hashed bytes. */
export interface EventView extends EventFields {
  readonly seq: number;
  /** Like the other texts of the record, it is empty if the record is damaged. */
  readonly time: string;
  readonly type: string;
  readonly id: string;
  readonly actor: string | null;
  readonly outcome: string;
  readonly decision?: Decision;
  readonly hash: string;
  /** The fields that fit no schema, or as `detail` the text of one that is no JSON object. */
  readonly damaged?: unknown;
}

const DECISIONS = EVENTS['tool.call'].outcomes;
type Decision = (typeof DECISIONS)[number];

/** What each field may be, in any type of event. */
const FORMS = new Map<string, Set<z.ZodType>>([['decision', new Set([z.enum(DECISIONS)])]]);
for (const { detail } of Object.values(EVENTS))
  for (const [name, schema] of Object.entries<z.ZodType>(detail.shape))
    FORMS.set(name, (FORMS.get(name) ?? new Set()).add(schema));

/** An export checks millions of fields, so each one's check is compiled when it is first met. */
const compiled = new Map<string, z.ZodType>();

function fits(name: string, value: unknown): boolean {
  let schema = compiled.get(name);
  if (!schema) {
    const forms = FORMS.get(name);
    // It may be a later release's, and is passed on.
    if (!forms) return true;
    schema = z.compile(z.union([...forms]));
    compiled.set(name, schema);
  }
  return z.validate(schema, value);
}

function objectIn(bytes: Bytes): JsonObject | undefined {
  const value = tryParse(bytes.toString());
  return isObject(value) ? value : undefined;
}

function fieldsIn(bytes: Bytes | null): EventFields & Pick<EventView, 'damaged'> {
  if (!bytes) return { erased: true };
  const detail = objectIn(bytes);
  if (!detail) return { damaged: { detail: bytes.toString() } };
  const unfit = Object.keys(detail).filter((name) => !fits(name, detail[name]));
  if (unfit.length === 0) return detail;
  return {
    ...Object.fromEntries(Object.entries(detail).filter(([name]) => !unfit.includes(name))),
    damaged: Object.fromEntries(unfit.map((name) => [name, detail[name]])),
  };
}

/** A Buffer, which the console's types do not know. */
interface Bytes {
  toString(encoding?: 'hex'): string;
}

export interface EventBytes {
  readonly seq: number;
  readonly record: Bytes;
  readonly hash: Bytes;
  readonly detail: Bytes | null;
}

const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

/**
 * The one way to read a stored event. A tampered row may hold anything and must still be listed and
 * exported, so this never throws, and each field that it gives has the type that is declared for it.
 */
export function eventView(stored: EventBytes): EventView {
  const { id, time, type, actor, outcome } = objectIn(stored.record) ?? {};
  const record = {
    seq: stored.seq,
    time: textIn(time),
    type: textIn(type),
    id: textIn(id),
    actor: textIn(actor) || null,
    outcome: textIn(outcome),
  };
  const decision = DECISIONS.find((known) => known === outcome);
  // Twice: first for the order, then so that no detail can pose as the record.
  return {
    ...record,
    ...(decision && { decision }),
    ...fieldsIn(stored.detail),
    ...record,
    hash: stored.hash.toString('hex'),
  };
}
