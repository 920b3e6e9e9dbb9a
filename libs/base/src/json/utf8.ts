import { NOT_UTF8 } from '../text/index.js';
import { JsonError } from './parse-strict.js';

const decoder = new TextDecoder('utf-8', { fatal: true });

/** Drops a BOM, and refuses bytes that would not come back the same when encoded again. */
export function decodeUtf8(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    throw new JsonError('malformed', `the text ${NOT_UTF8}`);
  }
}
