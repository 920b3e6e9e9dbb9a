/* eslint-disable no-control-regex */
import { describesItself, isGenerated, isStandIn } from './literals.js';
import type { Add } from './span.js';

const USER_AND_PASSWORD =
  /:\/\/([^\s:/"\x01\x02]{0,100}):([^\s/"\x01\x02]{1,200}|[\w+/=]{12,200})@/g;
/** A port before a path or a query, an IPv6 address, or a part of a template or a format. */
const NO_PASSWORD = /^\d{1,5}(?:[?#,/]|$)|^[$%{<[*:]|[}>\]]$|[/\\]|['`] ?[+.,]/;

/** The password in `scheme://user:password@host`. */
export function findUrlPasswords(text: string, add: Add): void {
  for (const { 1: user = '', 2: password = '', index } of text.matchAll(USER_AND_PASSWORD)) {
    if (password.length < 4 || password === user || isStandIn(password)) continue;
    const isPlain = !NO_PASSWORD.test(password) && !describesItself(password);
    if (isPlain || (!/^\d{2,5}[?#,/]/.test(password) && isGenerated(password)))
      add('connection_string', index + user.length + 4, password.length);
  }
}
