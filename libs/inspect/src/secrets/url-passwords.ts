/* eslint-disable no-control-regex */
import { describesItself } from './chosen.js';
import { isGenerated } from './generated.js';
import type { Add } from './span.js';
import { isStandIn } from './stand-ins.js';

const USER_AND_PASSWORD =
  /:\/\/([^\s:/"\x01\x02]{0,100}):([^\s/"\x01\x02]{1,200}|[\w+/=]{12,200})@/g;
/** The `@` is in a path or a query, after a port or a password's stand-in. */
const BEYOND_PASSWORD = /^\d{2,5}[?#,/]|^[A-Z_]{3,}@[a-z.]+\?/;
/** A port, an IPv6 address, or a part of a template or a format. */
const NO_PASSWORD = /^\d{1,5}$|^[$%{<[*:]|^#\{|^[A-Z_]+$|[}>\]]$|[/\\]|['`] ?[+.,]/;

/** The password in `scheme://user:password@host`. */
export function findUrlPasswords(text: string, add: Add): void {
  for (const { 1: user = '', 2: password = '', index } of text.matchAll(USER_AND_PASSWORD)) {
    if (password.length < 4 || password === user || isStandIn(password)) continue;
    if (BEYOND_PASSWORD.test(password)) continue;
    const isPlain = !NO_PASSWORD.test(password) && !describesItself(password);
    if (isPlain || isGenerated(password))
      add('connection_string', index + user.length + 4, password.length);
  }
}
