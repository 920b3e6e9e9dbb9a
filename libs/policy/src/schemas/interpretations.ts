import type { Ajv } from 'ajv';

/** The points on which servers read a sound schema differently. Each is a bit, set for the second way. */
export const POINTS = {
  /** `\w` takes letters of every script, as in Python, or only ASCII. */
  letters: 1,
  /** A `format` is a note, or is checked. */
  formats: 2,
  /** A required property with a default may be left out, or not. */
  defaults: 4,
  /** A value that the schema offers, as with `nullable`, fits whatever else it says, or not. */
  offers: 8,
} as const;

export type Point = keyof typeof POINTS;

/**
 * A value is refused only if every reading refuses it. Each reading holds for the whole schema, so
 * `not`, `oneOf` and `if` stay exact. Only points that the value touches are tried both ways.
 */
export class Interpretations {
  private current = 0;
  private readonly toTry = new Set<number>();

  /** To be asked only where the two ways differ. */
  takesFirstWay(point: Point): boolean {
    this.toTry.add(this.current | POINTS[point]);
    return (this.current & POINTS[point]) === 0;
  }

  some(fits: () => boolean): boolean {
    this.toTry.clear();
    for (this.current of this.toTry.add(0)) if (fits()) return true;
    return false;
  }

  /** `{firstWay: point}` fits any value, in the readings that take that point the first way. */
  addKeywordTo(ajv: Ajv): void {
    ajv.addKeyword({
      keyword: 'firstWay',
      errors: false,
      validate: (point: Point) => this.takesFirstWay(point),
    });
  }
}
