/* eslint-disable no-control-regex */
import { isSecretValue } from './literals.js';
import type { Add } from './span.js';

/** A `Cookie` or `Set-Cookie` header or field, or `--cookie`, and the pairs that follow it. */
const HEADER =
  /cookies?(?:(?:\\{0,7}["'])? {0,3}[:=] {0,3}\[?|[\x01\x02]|(?<=--cookie) )(?:\\{0,7}["']|\x02)?((?:[\w.$-]{1,100}=(?:\\{0,7}"[^\s;"\\\x01\x02]{1,4096}\\{0,7}"|[^\s;"'`\\\x01\x02]{0,4096})(?:; ?)?){1,50})/gi;
const PAIR = /([\w.$-]{1,100})=(?:\\{0,7}")?([^;"\\]{0,4096})/g;
const SESSION = /sess|sid$|auth|token|jwt|login|remember|secret|identity/i;
/** The attributes of `Set-Cookie`, analytics, and what a form sends back. */
const HARMLESS = /^(?:path|domain|expires|max-age|samesite|_ga\w*|_gid|_fbp|[cx]srf[_-]?token)$/i;
const OPAQUE_LENGTH = 16;

/** The cookies that could sign someone in: by their name, or by a long generated value. */
export function findCookies(text: string, add: Add): void {
  // A search for a rare letter is far quicker than a pass of the pattern.
  if (!text.includes('kie') && !text.includes('KIE')) return;
  for (const { 0: header, 1: pairs = '', index } of text.matchAll(HEADER)) {
    const first = index + header.length - pairs.length;
    for (const { 0: pair, 1: name = '', 2: value = '', index: at } of pairs.matchAll(PAIR)) {
      if (signsIn(name, value))
        add('cookie', first + at + pair.length - value.length, value.length);
    }
  }
}

function signsIn(name: string, value: string): boolean {
  if (HARMLESS.test(name) || /[(){}]/.test(value)) return false;
  return SESSION.test(name)
    ? isSecretValue(value, 'secret', 'setting')
    : value.length >= OPAQUE_LENGTH && isSecretValue(value, 'token', 'setting');
}
