/* eslint-disable no-control-regex */
import { isGenerated } from './generated.js';
import type { Add } from './span.js';
import { isStandIn } from './stand-ins.js';

/** A command up to the end of its line or the next command. A backslash continues the line. */
const COMMAND =
  /(curl|mysql|mariadb|sshpass|redis-cli|docker login)(?:dump|admin|\.exe)? (?:\\{1,2}\r?\n|\\\\\\n|(?!\\n|; | \|\|? | && )[^\n\x01\x02]){1,2000}/g;

const QUOTE = `\\\\{0,7}["']`;
const QUOTED = `((?<=')[^']{3,200}(?=')|(?<!\\\\")(?<=")(?:[^"\\\\]|\\\\.){3,200}(?=")|[^"'\\\\]{3,200})`;
const BARE = '([^\\s"\'`\\\\]{3,200})';

/** The password after a flag, and after `lead` within the same argument. */
const after = (flag: string, lead = ''): RegExp =>
  new RegExp(
    `\\s(?:${flag})(?:${QUOTE}${lead}${QUOTED}|${lead}(?:${QUOTE}${QUOTED}|${BARE}))`,
    'g',
  );

// After `-p` and a space comes a database's name, and `-p3306:3306` is a container's port.
const MYSQL = after('-p(?!\\d{1,5}:\\d)|--password=');
const PASSWORD_OF: Readonly<Record<string, RegExp>> = {
  curl: after(
    '-[a-zA-Z]{0,4}[uU] {0,3}(?!["\']?https?:)|--(?:proxy-)?user[ =]',
    `[^\\s:"']{0,100}:`,
  ),
  mysql: MYSQL,
  mariadb: MYSQL,
  sshpass: after('-p(?<=sshpass -p) ?'),
  'redis-cli': after('-a |--pass '),
  'docker login': after('-p ?'),
};

/** Few texts have any of these flags, and the search for them is quicker than that for the commands. */
const FLAG = /-(?<= -)(?:[a-zA-Z]{0,4}[uU]|[pa]|-[pu])/;

/** Passwords given as flags. The same letter means other things to other programs. */
export function findInCommandLines(text: string, add: Add): void {
  if (!text.includes('-') || !FLAG.test(text)) return;
  for (const { 0: line, 1: program = '', index } of text.matchAll(COMMAND)) {
    const flag = PASSWORD_OF[program];
    if (!flag || !line.includes(' -')) continue;
    for (const match of line.matchAll(flag)) {
      const password = match[1] ?? match[2] ?? match[3] ?? '';
      if (isStandIn(password) || (/^[$%{<[(]/.test(password) && !isGenerated(password))) continue;
      const end = index + match.index + match[0].length;
      add('credential', end - password.length, password.length);
    }
  }
}
