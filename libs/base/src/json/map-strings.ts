import { endOfString, stringAt } from './scan.js';

/** Passes every string and key of valid JSON through `change`; the unchanged keep their bytes. */
export function mapStrings(text: string, change: (value: string) => string): string {
  let result = '';
  let copied = 0;
  for (let start = text.indexOf('"'); start !== -1;) {
    const end = endOfString(text, start);
    const value = stringAt(text, start, end);
    const changed = change(value);
    if (changed !== value) {
      result += text.slice(copied, start) + JSON.stringify(changed);
      copied = end;
    }
    start = text.indexOf('"', end);
  }
  return result + text.slice(copied);
}

/** Passes the rest of valid JSON, where its numbers are, through `change`. */
export function mapBetweenStrings(text: string, change: (part: string) => string): string {
  let result = '';
  for (let at = 0; at < text.length;) {
    const quote = text.indexOf('"', at);
    const start = quote === -1 ? text.length : quote;
    const end = endOfString(text, start);
    result += change(text.slice(at, start)) + text.slice(start, end);
    at = end;
  }
  return result;
}
