import type { ReportFacts } from '../facts/facts.js';
import type { KeyHolder, Listed } from '../facts/current-access.js';
import { namesOf, textOf } from '../facts/values.js';
import type { Sheet } from '../layout/sheet.js';
import { table, type Cell, type Column } from '../layout/table.js';
import { counted, dateOf, moment, number } from '../layout/words.js';
import { sayIfCut } from './shared.js';

const KEY_COLUMNS: readonly Column[] = [
  { title: 'Live keys', width: 50, align: 'right' },
  { title: 'Key last used', width: 68, align: 'right' },
];

const keyCells = ({ keys, lastUsedAt }: KeyHolder): Cell[] => [
  number(keys),
  lastUsedAt ? dateOf(lastUsedAt) : { text: 'not recorded', colour: 'muted' },
];

export function access(sheet: Sheet, { currentAccess, madeAt }: ReportFacts): void {
  function list<Row>(
    title: string,
    { rows, total }: Listed<Row>,
    columns: readonly Column[],
    cellsOf: (row: Row) => Cell[],
  ): void {
    sheet.subheading(title);
    if (total === 0) return sheet.paragraph('There are none.');
    table(sheet, columns, rows.map(cellsOf));
    sayIfCut(sheet, rows.length, total, 'first');
  }

  sheet.heading('Who has access', 'Present state, not verified', 'warning');
  sheet.paragraph(
    `This is the state at ${moment(madeAt)} UTC, whatever the period. It is read from the database’s ordinary tables, which the chain does not vouch for.`,
  );
  list(
    'Members, who manage Gatehouse',
    currentAccess.members,
    [
      { title: 'Member' },
      { title: 'Role', width: 60 },
      { title: 'Approver groups', width: 120 },
      ...KEY_COLUMNS,
    ],
    (member) => [
      textOf(member.name),
      namesOf(member.roles),
      namesOf([...new Set(member.groups)]),
      ...keyCells(member),
    ],
  );
  list(
    'Agents, which call tools',
    currentAccess.agents,
    [
      { title: 'Agent' },
      { title: 'Roles', width: 90 },
      { title: 'Owner', width: 130 },
      ...KEY_COLUMNS,
    ],
    (agent) => [
      { text: textOf(agent.name), note: agent.id },
      agent.suspended
        ? { text: 'Suspended', note: namesOf(agent.roles), colour: 'bad' }
        : namesOf(agent.roles),
      agent.owner ? textOf(agent.owner) : { text: 'none', colour: 'muted' },
      ...keyCells(agent),
    ],
  );
  list(
    'Issuers, whose tokens are accepted',
    currentAccess.issuers,
    [
      { title: 'Issuer' },
      { title: 'Gives access to', width: 110 },
      { title: 'Kind of token', width: 80 },
    ],
    ({ issuer, audience, markedBy, replay }) => [
      { text: textOf(issuer), note: `audience ${textOf(audience)}` },
      markedBy ? 'The management API' : 'Tools',
      replay,
    ],
  );
  sheet.subheading('People');
  const login = currentAccess.login
    ? `Company login is through ${textOf(currentAccess.login)}, and ${counted(currentAccess.people, 'person has', 'people have')} signed in.`
    : 'Company login is not set up.';
  const suspended = `${counted(currentAccess.suspendedPeople, 'person is', 'people are')} suspended.`;
  const others =
    currentAccess.login || currentAccess.issuers.total > 0
      ? 'The provider or issuer decides who else can come in, so review its users too.'
      : '';
  sheet.paragraph(
    [login, currentAccess.suspendedPeople ? suspended : '', others].filter(Boolean).join(' '),
  );
}
