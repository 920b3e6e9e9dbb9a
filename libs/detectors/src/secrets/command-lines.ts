/* eslint-disable no-control-regex */
import { isGenerated } from './generated.js';
import { nextItem, TO_NEXT_ITEM } from './list-items.js';
import type { Add } from './span.js';
import { isExampleOrReference } from './references.js';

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
  if (!text.includes('-')) return;
  findInLists(text, add);
  if (!FLAG.test(text)) return;
  for (const { 0: line, 1: program = '', index } of text.matchAll(COMMAND)) {
    const flag = PASSWORD_OF[program];
    if (!flag || !line.includes(' -')) continue;
    for (const match of line.matchAll(flag)) {
      const password = match[1] ?? match[2] ?? match[3] ?? '';
      if (!isPassword(password)) continue;
      const end = index + match.index + match[0].length;
      add('credential', end - password.length, password.length);
    }
  }
}

const isPassword = (value: string): boolean =>
  !isExampleOrReference(value) && (!/^[$%{<[(]/.test(value) || isGenerated(value));

const PROGRAM_IN_LIST = new RegExp(
  `(curl|mysql|mariadb|sshpass|redis-cli|login(?<=docker${TO_NEXT_ITEM}["']?login))(?:dump|admin|\\.exe)?(?=${TO_NEXT_ITEM})`,
  'g',
);
/** A joined text does not show where a list ends. */
const MOST_ARGUMENTS = 24;

/** As in `["redis-cli", "-a", "…"]`. Each flag is read with its neighbours, as a line would have them. */
function findInLists(text: string, add: Add): void {
  const programs = [...text.matchAll(PROGRAM_IN_LIST)];
  for (const [nth, { 0: name, 1: program = '', index }] of programs.entries()) {
    const flag = PASSWORD_OF[program === 'login' ? 'docker login' : program];
    let previous = name;
    let item = nextItem(text, index + name.length);
    // In `mysql -u mysql -p…` the second is a user, which reads on in place of the first.
    const limit = programs[nth + 1]?.[1] === program ? (programs[nth + 1]?.index ?? 0) : Infinity;
    for (let count = 0; flag && item && item.start <= limit && count < MOST_ARGUMENTS; count++) {
      const next = nextItem(text, item.start + item.text.length);
      if (item.text.startsWith('-')) {
        const lead = `${previous} ${item.text}`;
        const [match] = `${lead} ${next?.text ?? ''}`.matchAll(flag);
        if (match?.index === previous.length) {
          const at =
            match.index + match[0].length - (match[1] ?? match[2] ?? match[3] ?? '').length;
          const [holder, skipped] =
            next && at > lead.length ? [next, at - lead.length - 1] : [item, at - match.index - 1];
          const password = holder.text.slice(skipped);
          if (isPassword(password)) add('credential', holder.start + skipped, password.length);
        }
      }
      previous = '';
      item = next;
    }
  }
}
