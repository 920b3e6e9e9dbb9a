import { mapBetweenStrings, mapStrings } from './map-strings.js';
import { isObject } from './object.js';
import { exactValue } from './parse-strict.js';

/**
 * One spelling for each value, whatever its key order and spacing. RFC 8785 would round large
 * integers, and so hide a change to one. With `indent`, it has one value a line.
 */
export function sortedJson(text: string, indent = ''): string {
  const write = (value: unknown, margin: string): string => {
    const inner = margin + indent;
    const block = (open: string, items: string[], close: string): string =>
      items.length === 0 ? open + close : open + inner + items.join(`,${inner}`) + margin + close;
    if (Array.isArray(value))
      return block(
        '[',
        value.map((item) => write(item, inner)),
        ']',
      );
    if (!isObject(value)) return typeof value === 'bigint' ? String(value) : JSON.stringify(value);
    const member = (key: string): string =>
      `${JSON.stringify(key)}:${indent && ' '}${write(value[key], inner)}`;
    return block('{', Object.keys(value).sort().map(member), '}');
  };
  return write(exactValue(text), indent && '\n');
}

/** For hashing. It keeps the digits of every number, since a server may read more of them than a double holds. */
export function fingerprintText(text: string): string {
  const tagged = mapStrings(text, (value) => `s${value}`);
  return sortedJson(mapBetweenStrings(tagged, (part) => part.replace(/-?\d[\d.eE+-]*/g, '"$&"')));
}
