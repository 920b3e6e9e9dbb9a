export { isObject, tryParse, type JsonObject } from './object.js';
export {
  parseStrict,
  exactValue,
  JsonError,
  mayHoldBigints,
  type JsonFault,
} from './parse-strict.js';
export { RawObject, rawElements } from './raw-object.js';
export { mapBetweenStrings, mapStrings } from './map-strings.js';
export { decodeUtf8 } from './utf8.js';
export { foldCase, findCaseVariant } from './case-variants.js';
export { clip } from './clip.js';
export { fingerprintText, sortedJson } from './sorted-json.js';
export { outlineOf, type Outline } from './outline.js';
export { countValues, endOfString, hasMoreParts, stringAt } from './scan.js';
