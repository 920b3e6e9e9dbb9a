import { END, KEY_END } from '../strings.js';
import { readBare, restOfWord } from './bare-values.js';
import { isExample } from './example-values.js';
import { isGenerated } from './generated.js';
import { isHandleByContext, isPlainToken } from './handles.js';
import { isWithin, lineBefore, NEW_LINE } from './lines.js';
import type { UrlIndex } from './url-index.js';
import { readItem, TO_NEXT_ITEM } from './list-items.js';
import { isSecretValue } from './literals.js';
import {
  secretKindOf,
  NAME_END,
  NAME_END_OPENER,
  startOfName,
  withWordsBefore,
  type SecretKind,
} from './names.js';
import { AFTER_LABEL, readPair } from './pairs.js';
import { memoize } from './memoize.js';
import type { Add } from './span.js';
import { isCredential } from './tokens.js';
import { OPENING_QUOTE, readElement, readQuoted, readString, type Value } from './values.js';

const GAP = '[ \\t]{0,40}';
/** A quote, a bracket or Markdown's stars after a name. */
const CLOSE = '(?:\\\\{0,7}["\'`][\\])]?|\\x01|\\*\\*|\\])?';
/** Between a declared name and its `=`: a string's type, or C's brackets. */
const TYPE =
  /(?:\??: ?(?:&(?:'static )?|Secret|Optional\[|Final\[)?(?:str(?:ing)?|bytes)[\]?]?(?: \| None)?| string|\[\d{0,4}\])(?= ?=)/
    .source;
/** A password may start with a sign's second character, so a space or a quote must follow these. */
const LONG_SIGN = `(?:=>|:=|\\?=|<-)(?= |${OPENING_QUOTE})`;

/** The ways in which a value follows its name. The first that fits counts. */
const SIGNS = {
  field: '(?:\\x01value)?\\x02',
  element: `(?:["']|(?: [\\w:]{1,20}="[^"<>]{0,200}"){0,4})>`,
  block: `: [|>][+-]?${NEW_LINE}${GAP}`,
  // The item after a flag, in a command that is written as a list.
  item: `(?<=--[\\w-]{3,60})${TO_NEXT_ITEM}(?=[^\\s\\x01])`,
  // A default, an argument, a comparison, a string on the next line, or one after a space.
  nearString: `${CLOSE}(?:${GAP}(?:[,(]|\\|\\||\\?\\?|(?<= )(?:[!=]==?|or)|[=:]${NEW_LINE})${GAP}| {1,40})(?=${OPENING_QUOTE})`,
  operator: `${CLOSE}(?:${TYPE})?${GAP}(?:${LONG_SIGN}|=|:(?!:)(?:\\*\\*(?= ))?)${GAP}(?=[^\\s\\x01][^\\r\\n]{5})`,
  space: '(?: is:? |[ \\t]{1,40}(?:\\| {1,40})?|\\x01)(?=[^\\s\\x01\\x02]{8})',
};
type Sign = keyof typeof SIGNS;
const SIGN_NAMES = Object.keys(SIGNS) as Sign[];
/** It takes the opener and then steps back, as the engine cannot skip ahead to a lookahead. */
const NAME_AND_SIGN = new RegExp(
  `${NAME_END_OPENER}(?<=(?=(${NAME_END})(?:(${Object.values(SIGNS).join(')|(')})|${AFTER_LABEL}))...)`,
  'gi',
);
const PLAIN_WORD = /\w{6,40}(?=\s)/y;

interface Assignment {
  readonly name: string;
  readonly holds: SecretKind;
  readonly nameStart: number;
  readonly nameEnd: number;
  readonly sign: Sign | undefined;
  readonly valueStart: number;
}

/** Literal values under names that say so, in any of the usual syntaxes. */
export function findAssignments(text: string, links: UrlIndex, add: Add): void {
  const holdsOfName = memoize(secretKindOf);
  const isExampleWord = memoize(isExample);
  NAME_AND_SIGN.lastIndex = 0;
  for (let match = NAME_AND_SIGN.exec(text); match; match = NAME_AND_SIGN.exec(text)) {
    const nameStart = startOfName(text, match.index);
    const nameEnd = match.index + (match[1]?.length ?? 0);
    const name = withWordsBefore(text, nameStart, text.slice(nameStart, nameEnd));
    const holds = holdsOfName(name);
    if (!holds || isInPath(text, nameStart, nameEnd)) continue;

    const nth = SIGN_NAMES.findIndex((_, group) => match[group + 2] !== undefined);
    const sign = SIGN_NAMES[nth];
    const valueStart = nameEnd + (sign ? (match[nth + 2]?.length ?? 0) : 0);
    NAME_AND_SIGN.lastIndex = PLAIN_WORD.lastIndex = valueStart;
    // Most of what is assigned to such names is a stock word, which needs no look at its syntax.
    if (
      sign === 'operator' &&
      PLAIN_WORD.test(text) &&
      isExampleWord(text.slice(valueStart, PLAIN_WORD.lastIndex))
    )
      continue;
    const assignment = { name, holds, nameStart, nameEnd, sign, valueStart };
    const secret = secretOf(text, assignment);
    if (!secret) continue;
    const { kind, value } = secret;
    const end = value.start + value.text.length + restOfWord(text, value).length;
    if (isForClient(text, assignment, end, links)) continue;
    add(kind, value.start, end - value.start);
    NAME_AND_SIGN.lastIndex = Math.max(
      valueStart,
      sign === 'block' ? addRestOfBlock(text, end, add) : end,
    );
  }
}

const IN_ARN = /\barn:[\w${}:*./-]*$/;

/** A step in a longer name: `arn:…:secret:name`, `"AWS::IAM::AccessKey"`, `//token:…@host`, `checksum/secret`. */
function isInPath(text: string, start: number, end: number): boolean {
  if (/^:\S/.test(text.slice(end, end + 2)) && IN_ARN.test(lineBefore(text, start))) return true;
  const before = text[start - 1];
  if (before !== ':' && before !== '=' && before !== '/') return false;
  const lead = text.slice(Math.max(0, start - 9), start);
  const goesOn = text[end] === KEY_END || /^(?::\S|["'])/.test(text.slice(end, end + 2));
  return lead === 'checksum/' || (goesOn && /(?:\w:|::|\w=|:\/\/)$/.test(lead));
}

function secretOf(
  text: string,
  assignment: Assignment,
): { kind: string; value: Value } | undefined {
  const { name, nameEnd } = assignment;
  const kind = kindOf(text, assignment);
  // Whoever sets `ADMIN_TOKEN=` may choose its value.
  const holds = kind === 'env_secret' && name.endsWith('_TOKEN') ? 'secret' : assignment.holds;
  const value = valueOf(text, assignment, kind !== 'credential');
  if (value && isSecret(value, holds)) return { kind, value };

  const paired = readPair(text, nameEnd);
  const isVariable = paired !== undefined && isUpperCase(name);
  return paired && isSecret(isVariable ? { ...paired, form: 'setting' } : paired, holds)
    ? { kind: isVariable ? 'env_secret' : 'credential', value: paired }
    : undefined;
}

const isUpperCase = (name: string): boolean => name === name.toUpperCase();
const IN_CONNECTION_STRING = /^(?:password|pwd|accountkey|sharedaccesskey)$/i;

function kindOf(text: string, { name, nameStart, nameEnd }: Assignment): string {
  if (text[nameEnd] !== '=') return 'credential';
  const before = text.slice(Math.max(0, nameStart - 2), nameStart);
  if (/\S;$|; $/.test(before) && IN_CONNECTION_STRING.test(name)) return 'connection_string';
  return isUpperCase(name) && !isArgument(text, nameStart) ? 'env_secret' : 'credential';
}

/** In `update(SECRET_KEY=key)` the value is code. */
const isArgument = (text: string, nameStart: number): boolean =>
  /\w\((?:[^()"'`]*, ?)?$/.test(lineBefore(text, nameStart));

const SCHEME = /^(?:Bearer|Basic|Token|Bot|ApiKey) +/i;

function isSecret({ text, form }: Value, holds: SecretKind): boolean {
  const [scheme] = SCHEME.exec(text) ?? [];
  return scheme
    ? isCredential(scheme, text.slice(scheme.length))
    : isSecretValue(text, holds, form);
}

function valueOf(text: string, assignment: Assignment, isSetting: boolean): Value | undefined {
  const { name, nameEnd, sign, valueStart } = assignment;
  switch (sign) {
    case 'field':
      return readString(text, valueStart);
    case 'element':
      return readElement(text, valueStart);
    case 'block':
      return readBare(text, valueStart, '', 'bare');
    case 'item': {
      const value = readItem(text, valueStart);
      return name.startsWith('--') && !value.text.startsWith('--') ? value : undefined;
    }
    case 'nearString': {
      // `setToken("…")` takes the token, and `getToken("…")` its id.
      if (text.startsWith('],', nameEnd + 1)) return undefined;
      if (text[nameEnd] === '(' && !/(?:^|\.)(?:set|with|password$)/i.test(name)) return undefined;
      const value = readQuoted(text, valueStart);
      return value && { ...value, form: 'near' };
    }
    case 'operator':
      return afterOperator(text, assignment, isSetting);
    case 'space':
      return afterSpace(text, assignment);
    case undefined:
      return undefined;
  }
}

function afterOperator(
  text: string,
  assignment: Assignment,
  isSetting: boolean,
): Value | undefined {
  const { nameStart, nameEnd, valueStart } = assignment;
  const isNameQuoted = /["'`]/.test(text.charAt(nameEnd));
  const before = lineBefore(text, isNameQuoted ? nameStart - 1 : nameStart);
  const first = text.charAt(valueStart);
  const quoted = readQuoted(text, valueStart);
  // In `"password=" + value + "&"`, the quote ends a string.
  const mayClose = !isNameQuoted && /["'`]/.test(first) && isWithin(first, before);
  if (mayClose && (!quoted || /^[\s+.,;)\]}%]/.test(quoted.text))) return undefined;
  // A shell runs what is in backticks.
  if (quoted && isSetting && first === '`' && /^[a-z]+ /.test(quoted.text)) return undefined;
  if (quoted) return isSetting ? { ...quoted, form: 'setting' } : quoted;

  // `${PASSWORD:-default}` holds a value, and `${PASSWORD:?message}` none.
  if (before.endsWith('${'))
    return /[+?]/.test(first)
      ? undefined
      : readBare(text, valueStart + Number(first === '-'), '{', 'bare');
  if (isNameQuoted && /[[{]/.test(first)) return undefined;
  const [scheme = ''] = SCHEME.exec(text.slice(valueStart, valueStart + 10)) ?? [];
  const bare = readBare(text, valueStart + scheme.length, before, isSetting ? 'setting' : 'bare');
  return { ...bare, start: valueStart, text: scheme + bare.text };
}

/** After a flag, a variable, "password" or "is", or in the next column. What follows "secret" at once is more often an id. */
function afterSpace(text: string, assignment: Assignment): Value | undefined {
  const { name, holds, nameStart, nameEnd, valueStart } = assignment;
  const isFlag = name.startsWith('--');
  if (text[valueStart - 1] === END) return undefined;
  const isNamed = isFlag || holds === 'password' || /^[A-Za-z]+_\w+$/.test(name);
  if (!isNamed && text.slice(nameEnd, valueStart) === ' ') return undefined;
  const value = readBare(text, valueStart, lineBefore(text, nameStart), 'near');
  return /^(?!\*\*)[\w+/=!@#$%^&*-]+$/.test(value.text) ? value : undefined;
}

/** A paging token, and what makes a link work. */
function isForClient(text: string, assignment: Assignment, end: number, links: UrlIndex): boolean {
  const { name, holds, nameStart } = assignment;
  const link = /[?&;]/.test(text.charAt(nameStart - 1)) ? links.at(nameStart) : undefined;
  if (link) return link.isSigned || holds === 'token';
  return isPlainToken(name) && isHandleByContext(text, nameStart, end);
}

const NEXT_IN_BLOCK = new RegExp(`${NEW_LINE}${GAP}([\\w+/=-]+)(?=[\\r\\n\\x01]|$)`, 'y');

/** YAML folds a long value over several lines. Returns where the last one ends. */
function addRestOfBlock(text: string, from: number, add: Add): number {
  let end = from;
  NEXT_IN_BLOCK.lastIndex = from;
  for (let line = NEXT_IN_BLOCK.exec(text); line?.[1]; line = NEXT_IN_BLOCK.exec(text)) {
    if (line[1].length >= 12 ? !isGenerated(line[1]) : line[1].startsWith('-')) break;
    end = NEXT_IN_BLOCK.lastIndex;
    add('credential', end - line[1].length, line[1].length);
  }
  return end;
}
