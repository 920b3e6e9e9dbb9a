import type { JsonObject } from '#libs/base/json';
import { isTimeField } from './layout.js';
import { mapTexts } from './values.js';

/** All that dynamic mapping takes for a date, and a little more. Digits alone it takes for text. */
const LIKE_A_DATE = /^[+-]?\d{4,}(?:(?:-\d\d?){1,2}(?:[TZ+]|$)|T|\/\d\d?\/\d)/;

/**
 * Puts a text that only looks like a date in quotes. As the first value of its path, it would make
 * an index with dynamic mapping refuse all other texts there.
 */
export const quoteDateLikeTexts = (document: JsonObject): JsonObject =>
  mapTexts(document, (text, key) =>
    LIKE_A_DATE.test(text) && !isTimeField(key) ? `"${text}"` : text,
  );
