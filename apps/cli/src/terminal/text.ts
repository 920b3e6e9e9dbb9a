import { jsonEscape, spellOut, UNSEEN, visible } from '#libs/base/text';

/** Text that cannot steer the terminal, nor pass for another line or column. */
export const oneLine = (text: string): string => visible(text).replace(/[\n\t]/g, spellOut);

/** For text whose lines are its own, such as a diff. */
export const linesOf = (text: string): string[] =>
  text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : [];

/** JSON of the same value, with escapes for the controls that `JSON.stringify` leaves in. */
export const safeJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(UNSEEN, jsonEscape);

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const jsonLines = (value: unknown): string[] => linesOf(safeJson(value ?? null, 2));

export const DECISION_WORDS = { allow: 'allowed', deny: 'refused', hold: 'held' } as const;

/** A decision as people read it. Any other outcome stays as it is. */
export const decided = (outcome: string): string =>
  Object.entries(DECISION_WORDS).find(([decision]) => decision === outcome)?.[1] ?? outcome;
