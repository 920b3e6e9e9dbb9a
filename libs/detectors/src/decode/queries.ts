/* eslint-disable no-control-regex */
import { END } from '../strings.js';
import { decodePercent } from './percent.js';

const QUERY = /\?[\w.%[\]-]{1,60}=[^\s\x01\x02]{1,4096}/g;
/** What no encoder escapes: dots, letters, digits, overlong UTF-8, and escapes themselves. */
const NEEDLESS = /%(?:2e|3\d|[46][1-9a-f]|[57][\da]|c[01]|25[\da-f]{2})/i;

/** The URL queries that are encoded only as a URL requires, and so hide nothing, decoded. */
export function ordinaryQueries(text: string): string {
  const queries = text.match(QUERY) ?? [];
  return decodePercent(queries.filter((query) => !NEEDLESS.test(query)).join(END));
}
