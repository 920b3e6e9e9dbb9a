import { isObject, type JsonObject } from '#libs/base/json';
import type { StoredEvent } from './record.js';

export interface EventView extends JsonObject {
  readonly seq: number;
  readonly time: string;
  readonly type: string;
}

/** A tampered row may hold anything, and must still be listed and exported. */
function objectIn(bytes: Buffer | null): JsonObject {
  try {
    const value: unknown = JSON.parse(String(bytes));
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

/** An event as the API and the reports show it. All of it comes from the hashed bytes. */
export function eventView(stored: StoredEvent): EventView {
  const { id, time, type, actor, outcome } = objectIn(stored.record);
  const fields = { seq: stored.seq, time: textIn(time), type: textIn(type), id, actor, outcome };
  const decision = ['allow', 'deny', 'hold'].includes(textIn(outcome)) ? { decision: outcome } : {};
  // Twice: first for the order, then so that no detail can pose as one of them.
  return {
    ...fields,
    ...decision,
    ...(stored.detail ? objectIn(stored.detail) : { erased: true }),
    ...fields,
    hash: stored.hash.toString('hex'),
  };
}
