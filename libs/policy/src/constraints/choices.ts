import { z } from 'zod';
import { foldCase } from '#libs/base/json';
import { listed, listOf, type ValueCheck } from './check.js';
import { compileGlob, compileWildcard, GLOB_HELP, isGlob } from './glob.js';
import { normalizePath, interpretationsOf, segmentsOf, TOO_ENCODED } from './interpretations.js';

type Choice = string | number | bigint | boolean;

const MAX_LENGTH = 4096;
const TOO_LONG = `is over the limit of ${MAX_LENGTH} characters`;

const isChoice = (value: unknown): value is Choice =>
  ['string', 'number', 'bigint', 'boolean'].includes(typeof value);
const hasWildcard = (choice: Choice): choice is string =>
  typeof choice === 'string' && choice.includes('*');
const isRounded = (choice: Choice): boolean =>
  typeof choice === 'number' && !(Math.abs(choice) <= Number.MAX_SAFE_INTEGER);

export const choicesSchema = listOf(
  z
    .custom<Choice>(isChoice, 'must be a string, a number, true or false')
    .refine((choice) => !isRounded(choice), 'is too large to be exact; write it in quotes')
    .refine((choice) => !hasWildcard(choice) || isGlob(choice), GLOB_HELP),
);

/** Narrow: a value is listed as it is, or every reading of it matches a glob. */
export function oneOf(choices: readonly Choice[], ignoreCase: boolean): ValueCheck {
  // ASCII only where folding would let a lookalike, such as the Kelvin sign, pass for a letter.
  const foldLetter = (letter: string): string => {
    const lower = letter.toLowerCase();
    return lower.toUpperCase() === letter ? lower : letter;
  };
  const fold = (text: string): string => (ignoreCase ? text.replace(/\p{Lu}/gu, foldLetter) : text);
  const literals = new Set(
    choices
      .filter((choice) => !hasWildcard(choice))
      .map((choice) => (typeof choice === 'string' ? fold(choice) : choice)),
  );
  const globs = choices.filter(hasWildcard).map((glob) => compileGlob(fold(glob).split('/')));
  const matches = (reading: string): boolean => {
    const segments = fold(reading).split('/');
    if (segments.includes('..') || /\p{Cc}/u.test(reading)) return false;
    return globs.some((glob) => glob(segments));
  };
  const objection = `must be one of ${listed(choices)}`;

  return (value) => {
    if (typeof value === 'bigint' && literals.has(String(value))) return undefined;
    if (typeof value !== 'string') {
      return isChoice(value) && literals.has(value) ? undefined : objection;
    }
    if (value.length > MAX_LENGTH) return TOO_LONG;
    return literals.has(fold(value)) || interpretationsOf(value)?.every(matches)
      ? undefined
      : objection;
  };
}

/** Wide: no reading of a value, in any type that a server might coerce it to, may be listed. */
export function noneOf(choices: readonly Choice[], ignoreCase: boolean): ValueCheck {
  const fold = (text: string): string => (ignoreCase ? foldCase(text) : text);
  const asName = (text: string): string => segmentsOf(text).join('/') || text;
  const texts = choices.map((choice) => fold(String(choice).normalize('NFKC')));
  const literals = new Set(texts.filter((text) => !text.includes('*')).map(asName));
  const globs = texts
    .filter((text) => text.includes('*'))
    .map((text) => ({ asPath: compileGlob(segmentsOf(text)), asText: compileWildcard(text) }));
  const hasPaths = texts.some((text) => text.includes('/'));
  const numbers = new Set(choices.filter((choice) => typeof choice === 'number'));
  const booleans = new Set(choices.filter((choice) => typeof choice === 'boolean').map(String));

  const matches = (reading: string): boolean => {
    const text = fold(reading);
    const segments = segmentsOf(text);
    return (
      literals.has(asName(text)) ||
      booleans.has(text.toLowerCase()) ||
      (text.trim() !== '' && numbers.has(Number(text))) ||
      globs.some(({ asPath, asText }) => asPath(segments) || asText(text))
    );
  };

  return (value) => {
    if (!isChoice(value)) return 'must be a string, a number or a boolean';
    const text = String(value);
    if (text.length > MAX_LENGTH) return TOO_LONG;
    const readings = interpretationsOf(text, normalizePath);
    if (!readings) return TOO_ENCODED;
    // Naming the entry would repeat the value.
    if (readings.some(matches)) return 'has a value that is off limits; choose another';
    if (readings.some((reading) => /(?![\t\n\r])\p{Cc}/u.test(reading))) {
      return 'must not contain control characters';
    }
    // It could come back down into a listed folder, by a name that the rule does not know.
    if (hasPaths && readings.some((reading) => segmentsOf(reading)[0] === '..')) {
      return 'must not lead out of its folder with ..';
    }
    return undefined;
  };
}
