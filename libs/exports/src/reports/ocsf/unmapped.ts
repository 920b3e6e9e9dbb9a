import { z } from 'zod';
import { clip, isObject, type JsonObject } from '#libs/base/json';
import { EVENTS, type EventView } from '#libs/contracts/events';
import { layoutOf, type Layout, type Shape } from './layout.js';
import { SETTINGS } from './settings.js';
import { bytesOf } from './values.js';

const IN_RECORD = ['seq', 'id', 'time', 'type', 'actor'];

/** What a view has beside its detail. */
const OF_VIEW = {
  outcome: z.string(),
  decision: z.string(),
  hash: z.string(),
  erased: z.boolean(),
  damaged: z.unknown(),
};

/** Calls come first among the events, so their fields keep their names. */
export const LAYOUT: Layout = new Map([
  ...layoutOf([OF_VIEW, ...Object.values(EVENTS).map(({ detail }) => detail.shape), SETTINGS]),
  // Existing indexes hold it as text.
  ...layoutOf([{ client: z.unknown() }]),
]);

const TIME = z.iso.datetime({ offset: true });

/** The value in that shape, or undefined if it has another. */
function shaped(shape: Shape, value: unknown): unknown {
  switch (shape.kind) {
    case 'json':
      return JSON.stringify(value);
    case 'text':
      return typeof value === 'string' ? value : undefined;
    case 'time':
      return z.validate(TIME, value) ? value : undefined;
    case 'flag':
      return typeof value === 'boolean' ? value : undefined;
    case 'number':
      // An index that maps whole numbers takes a fraction too, but not a number past its range.
      return typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER
        ? value
        : undefined;
    case 'object':
      return isObject(value) ? laidOut(shape.fields, Object.entries(value)) : undefined;
    case 'list': {
      if (!Array.isArray(value)) return undefined;
      const elements = value.map((element) => shaped(shape.of, element));
      return elements.includes(undefined) ? undefined : elements;
    }
  }
}

/** What no schema names or does not fit is kept in `other_fields`, as JSON text. */
function laidOut(layout: Layout, fields: readonly [string, unknown][]): JsonObject {
  const result: Record<string, unknown> = {};
  const others: [string, unknown][] = [];
  for (const [name, value] of fields) {
    if (value === null) continue;
    let placed: unknown;
    for (const { key, shape } of layout.get(name) ?? []) {
      placed = shaped(shape, value);
      if (placed === undefined) continue;
      result[key] = placed;
      break;
    }
    if (placed === undefined) others.push([name, value]);
  }
  if (others.length > 0) result.other_fields = JSON.stringify(Object.fromEntries(others));
  return result;
}

/** The detail, on paths that only the schemas choose, each with one type in every event. */
export const unmappedOf = (view: EventView): JsonObject =>
  laidOut(
    LAYOUT,
    Object.entries(view).filter(([name]) => !IN_RECORD.includes(name)),
  );

const KEPT_CHARACTERS = 8000;

/** Cuts long texts short, and then leaves out the largest fields, until the rest fits. */
export function truncated(unmapped: JsonObject, maxBytes: number): JsonObject {
  const fields = Object.entries(unmapped)
    .map(([key, whole]) => {
      const value = typeof whole === 'string' ? clip(whole, KEPT_CHARACTERS) : whole;
      return { key, value, bytes: bytesOf({ [key]: value }) };
    })
    .sort((a, b) => a.bytes - b.bytes);
  const result: Record<string, unknown> = { truncated: true };
  let room = maxBytes - bytesOf(result);
  for (const { key, value, bytes } of fields) if ((room -= bytes) >= 0) result[key] = value;
  return result;
}
