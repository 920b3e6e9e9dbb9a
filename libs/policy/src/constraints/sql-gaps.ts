import type { Dialect } from './sql-syntax.js';

// What the parser for all but PostgreSQL does not know, though the databases do. None of this bears
// on side effects, which are looked for in the tokens as they were written.

type Rewrite = readonly [RegExp, string];

const MYSQL_AND_SQLITE: readonly Rewrite[] = [
  [/\s(?:character\sset|charset|collate)\s(?:\w+|'\w+')/gi, ''],
  [/\b(?:year|day|hour|minute|second)_(?:month|hour|minute|second|microsecond)\b/gi, 'day'],
  [/\)\s?unsigned\b/gi, ')'],
  [/\b(?:un)?signed(?:\sbig)?(?:\sint|\sinteger)?(?=\s?\))/gi, 'int'],
  [/\s(?:null|error|default\s'[^']*')\son\s(?:empty|error)\b/gi, ''],
  [/\bnot\s(?=glob\b|match\b)|!(?!=)/gi, ' '],
  [/(?<=(?:\bvalues|,)\s?)row(?=\s?\()/gi, ''],
  [/^\s?table\b/i, 'select * from'],
  // Keywords of other databases, and BigQuery's project-name.dataset.table.
  [/\b(?:top|sample|final|start|semi|anti|asof|qualify|pivot|unpivot|connect)\b/gi, '$&_'],
  [/(?<=\b(?:from|join)\s[\w.-]+)-(?=[a-z])/gi, '_'],
];

const REWRITES: Record<Dialect, readonly Rewrite[]> = {
  postgresql: [],
  mysql: MYSQL_AND_SQLITE,
  sqlite: MYSQL_AND_SQLITE,
  tsql: [
    [/(?<!with\s?)\(\s?nolock\s?\)/gi, ''],
    [/\b(geography|geometry|hierarchyid)::/gi, '$1.'],
  ],
  bigquery: [[/\bfor\ssystem_time\sas\sof\b/gi, 'join unnest([]) on']],
  snowflake: [[/(?<=\b(?:from|join)\s)\$(?=\d)/gi, 'result_']],
};

/** The same kind of statement, in words that the parser knows. Names may differ. */
export const simplified = (sql: string, dialect: Dialect): string =>
  REWRITES[dialect].reduce((text, [from, to]) => text.replace(from, to), sql);

const OPENINGS = [
  /^(?<kind>show|insert|replace)\s[\w`"[]/,
  /^(?<kind>create)\s(?:or\sreplace\s)?(?:(?:temp|temporary|unique|fulltext|spatial)\s)?(?:table|index|database|schema|trigger|view)\s/,
  /^(?<kind>create)\s(?:or\sreplace\s)?(?:(?:algorithm|definer)\s?=\s?\S+\s|sql\ssecurity\s\w+\s)+view\s/,
  /^(?<kind>create)\suser\s(?:if\snot\sexists\s)?(?:'|\S+@)/,
  /^(?<kind>create)\s(?:or\sreplace\s)?function\s[^']*\sreturn\s/,
  /^(?<kind>alter)\stable\s/,
  /^(?<kind>drop)\s(?:table|index|trigger|view)\s/,
];

/**
 * These statements have more options than the parser knows. Where only a semicolon starts another
 * statement, their first words settle their kind.
 */
export function kindByOpening(sql: string): string | undefined {
  const text = sql.trimStart().toLowerCase();
  return OPENINGS.map((opening) => opening.exec(text)?.groups?.kind).find(Boolean);
}
