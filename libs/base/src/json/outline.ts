import { forEachMember } from './scan.js';

/** Where an object's members are in its text. One thread finds it, and spares another the search. */
export type Outline = readonly (readonly [
  key: string,
  start: number,
  end: number,
  inner?: Outline,
])[];

/** The members to outline in turn, where they are objects. */
export interface Levels {
  readonly [key: string]: Levels;
}

/** `text` must be a valid JSON object. */
export function outlineOf(text: string, levels: Levels): Outline {
  const outline: Outline[number][] = [];
  forEachMember(text, (key, start, end) => {
    const value = text.slice(start, end).trim();
    const below = Object.hasOwn(levels, key) && value.startsWith('{') && levels[key];
    outline.push(below ? [key, start, end, outlineOf(value, below)] : [key, start, end]);
  });
  return outline;
}
