/* eslint-disable no-control-regex */
import { isHint } from './human-passwords.js';
import { isGenerated } from './generated.js';
import type { Add } from './span.js';
import { isExampleOrReference } from './references.js';

const USER_AND_PASSWORD =
  /:\/\/([^\s:/"\x01\x02]{0,100}):([^\s/"\x01\x02]{1,200}|[\w+/=]{12,200})@/g;
/** The `@` is in a path or a query, after a port or a password's stand-in. */
const BEYOND_PASSWORD = /^\d{2,5}[?#,/]|^[A-Z_]{3,}@[a-z.]+\?/;
/** A port, an IPv6 address, or a part of a template or a format. */
const NO_PASSWORD = /^\d{1,5}$|^[$%{<[*:]|^#\{|^[A-Z_:-]+$|[}>\]]$|[/\\]|['`] ?[+.,]/;

/** Oracle's demo account, which manuals for every database have taken over. */
const STOCK_LOGIN = 'scott:tiger';

/** Go's MySQL driver takes `user:password@tcp(host)`, with no scheme. */
const BEFORE_TCP = /@tcp\((?<=\w:([^\s:"'`\x01\x02]{1,200})@tcp\()/g;

/** The password in `scheme://user:password@host`. */
export function findUrlPasswords(text: string, add: Add): void {
  for (const { 1: user = '', 2: password = '', index } of text.matchAll(USER_AND_PASSWORD))
    if (password !== user && `${user}:${password}` !== STOCK_LOGIN && isPassword(password))
      add('connection_string', index + user.length + 4, password.length);
  for (const { 1: password = '', index } of text.matchAll(BEFORE_TCP))
    if (isPassword(password)) add('connection_string', index - password.length, password.length);
}

function isPassword(value: string): boolean {
  if (value.length < 4 || isExampleOrReference(value) || BEYOND_PASSWORD.test(value)) return false;
  return (!NO_PASSWORD.test(value) && !isHint(value, 'password')) || isGenerated(value);
}
