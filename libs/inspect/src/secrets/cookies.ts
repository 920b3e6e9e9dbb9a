/* eslint-disable no-control-regex */
import { isGenerated } from './generated.js';
import type { Add } from './span.js';
import { isStandIn } from './stand-ins.js';

/** A `Cookie` or `Set-Cookie` header or field, or `--cookie`, and the pairs that follow it. */
const HEADER =
  /cookies?(?:(?:\\{0,7}["'])? {0,3}[:=] {0,3}\[?|[\x01\x02]|(?<=--cookie) )(?:\\{0,7}["']|\x02)?((?:[\w.$-]{1,100}=(?:\\{0,7}"[^\s;"\\\x01\x02]{1,4096}\\{0,7}"|[^\s;"'`\\\x01\x02]{0,4096})(?:; ?)?){1,50})/gi;
const PAIR = /([\w.$-]{1,100})=(?:\\{0,7}")?([^;"\\]{0,4096})/g;
const SESSION = /sess|sid$|auth|token|jwt|login|remember|secret|identity/i;
/** The attributes of `Set-Cookie`, analytics, and what a form sends back. */
const HARMLESS = /^(?:path|domain|expires|max-age|samesite|_ga\w*|_gid|_fbp|[cx]srf[_-]?token)$/i;
const OPAQUE_LENGTH = 16;

/** The cookies that could sign someone in: generated values that are long, or whose name says so. */
export function findCookies(text: string, add: Add): void {
  // A search for a rare letter is far quicker than a pass of the pattern.
  if (!text.includes('kie') && !text.includes('KIE')) return;
  for (const { 0: header, 1: pairs = '', index } of text.matchAll(HEADER)) {
    const first = index + header.length - pairs.length;
    for (const { 0: pair, 1: name = '', 2: value = '', index: at } of pairs.matchAll(PAIR)) {
      const mayBeSecret =
        !HARMLESS.test(name) && (SESSION.test(name) || value.length >= OPAQUE_LENGTH);
      if (mayBeSecret && isGenerated(value) && !/[(){}]/.test(value) && !isStandIn(value))
        add('cookie', first + at + pair.length - value.length, value.length);
    }
  }
}
