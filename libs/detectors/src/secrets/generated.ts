import { anyPattern } from '../rules/rule.js';
import { isRandom, isWritten } from './randomness.js';

/** The start of a value tells what it is. */
export const JUDGED = 200;

/** The words of names for secrets, which say nothing about the rest of a value. */
const VOCABULARY =
  /pass(?:word|wd|phrase)?|secret|token|credentials?|o?auth\d?|api_?key|jwt|hash|digest|base64|secp\d{3}[kr]1/gi;
const WORD = /[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])/g;
const NOT_ALPHANUMERIC = /[^A-Za-z\d]/g;

/** Code, patterns and templates have odd symbols too, but words between them. */
function isMostlyWords(value: string): boolean {
  const size = value.replace(NOT_ALPHANUMERIC, '').length;
  if (size === value.length) return false;
  const rest = value
    .replace(VOCABULARY, ' ')
    .replace(WORD, (word) => (word.length >= 3 && isWritten(word.toLowerCase()) ? '' : word));
  const inWords = size - rest.replace(NOT_ALPHANUMERIC, '').length;
  return inWords >= 7 && inWords >= 0.65 * size;
}

/** What a generator hardly ever makes, though it may be spelt unlike English. */
const NOT_DRAWN = anyPattern(
  // Abbreviations that are joined as a name.
  /^(?:[a-z]+(?:[_.-][a-z]+)+|(?:[a-z]+\.)*[A-Z]+(?:_[A-Z]+)+)[,;]?$/,
  // A label in any language.
  /^[A-Z][a-z]+$/,
  /^(?:[A-Z]?[a-z]{2,}|[A-Z]{2,})(?: \(?(?:[A-Z]?[a-z]+|[A-Z]+\d?)\)?)+[.:!?]?$/,
  // Numbers with signs between them, or many short pieces.
  /^(?!\d+$)[^A-Za-z]+$|(?: [^ ]{1,3}){3} /,
);
const isRandomPart = (part: string): boolean =>
  part.length >= 12 && !NOT_DRAWN.test(part) && isRandom(part.replace(VOCABULARY, ''));

/** Whether a machine made this value, or a part of it such as the end of `app_live_…`. */
export function isGenerated(value: string): boolean {
  const start = value.slice(0, JUDGED);
  if (!NOT_DRAWN.test(start) && isRandom(start.replace(VOCABULARY, '')) && !isMostlyWords(start))
    return true;
  return /^[\w.:+/=~|-]+$/.test(start) && start.split(/[_.:|-]/).some(isRandomPart);
}
