import { validate as isUuid } from 'uuid';
import { z } from 'zod';
import { foldName } from '#libs/auth/identity';
import { ScimError } from './protocol/error.js';
import type { Comparison, Filter } from './protocol/filter.js';
import { childOf, GROUP, resolve, USER, type Attribute } from './protocol/schemas.js';

/** `folded` is text that is stored in lower case, and `json` is text from a jsonb value. */
type Column = readonly [sql: string, kind: 'uuid' | 'folded' | 'text' | 'time' | 'json'];

/** Where the attributes of a resource, or of one of its values, are stored. */
export interface Scope {
  readonly root: Attribute;
  readonly columns: Readonly<Record<string, Column>>;
  /** The jsonb value that has the other attributes. */
  readonly json?: string;
  /** The attribute that stands for memberships, this row's column in them, and the other one. */
  readonly memberships?: readonly [attribute: string, own: string, other: string];
}

const COMMON: Scope['columns'] = {
  id: ['r.id', 'uuid'],
  externalId: ['r.external_id', 'text'],
  'meta.created': ['r.created_at', 'time'],
  'meta.lastModified': ['r.updated_at', 'time'],
};
export const USER_SCOPE: Scope = {
  root: USER,
  columns: { ...COMMON, userName: ['r.name_key', 'folded'] },
  json: 'r.attributes',
  memberships: ['groups', 'user_id', 'group_id'],
};
export const GROUP_SCOPE: Scope = {
  root: GROUP,
  columns: { ...COMMON, displayName: ['r.name_key', 'folded'] },
  memberships: ['members', 'group_id', 'user_id'],
};

const OPERATORS: Record<Comparison, (column: string, value: string) => string> = {
  eq: (column, value) => `${column} = ${value}`,
  ne: (column, value) => `${column} IS DISTINCT FROM ${value}`,
  co: (column, value) => `strpos(${column}, ${value}) > 0`,
  sw: (column, value) => `starts_with(${column}, ${value})`,
  ew: (column, value) => `starts_with(reverse(${column}), reverse(${value}))`,
  gt: (column, value) => `${column} > ${value}`,
  ge: (column, value) => `${column} >= ${value}`,
  lt: (column, value) => `${column} < ${value}`,
  le: (column, value) => `${column} <= ${value}`,
};

const TIME = z.iso.datetime({ offset: true });

const unsupported = (path: string): ScimError =>
  new ScimError('invalidFilter', `This filter on ${path} is not supported.`);

const isEq = (filter: Filter, path: string): filter is Filter & { value: string } =>
  filter.op === 'eq' && filter.path.toLowerCase() === path;

/** The address in `type eq "work" and value eq "…"`. Entra ID may ask this once for every user. */
const workAddressIn = (filter: Filter): string | undefined =>
  filter.op === 'and' &&
  isEq(filter.left, 'type') &&
  filter.left.value.toLowerCase() === 'work' &&
  isEq(filter.right, 'value')
    ? filter.right.value
    : undefined;

/** A condition on the row `r`. Names come from the schemas; values are appended to `parameters`. */
export function filterSql(whole: Filter, top: Scope, parameters: unknown[]): string {
  const bind = (value: string, type = 'text'): string => `$${parameters.push(value)}::${type}`;

  function compare([sql, kind]: Column, op: Comparison, value: string, exact = false): string {
    const operator = OPERATORS[op];
    if (kind === 'time') {
      const time = TIME.safeParse(value).success ? new Date(value).toISOString() : '';
      // PostgreSQL reads neither the year 0 nor one with a sign.
      if (['co', 'sw', 'ew'].includes(op) || time < '0001')
        throw new ScimError(
          'invalidFilter',
          'Compare a time with one such as 2026-03-04T09:30:00Z.',
        );
      return operator(sql, bind(time, 'timestamptz'));
    }
    if (kind === 'uuid' && op === 'eq')
      return isUuid(value) ? operator(sql, bind(value, 'uuid')) : 'false';
    if (kind === 'json' && !exact) return operator(`lower(${sql})`, `lower(${bind(value)})`);
    return operator(`${sql}::text`, bind(kind === 'folded' ? foldName(value) : value));
  }

  function some(list: Attribute, filter: Filter | undefined, scope: Scope): string {
    const [attribute, own, other] = scope.memberships ?? [];
    const where = (inner: Scope): string => (filter ? compile(filter, inner) : 'true');
    if (list.name === attribute)
      return `EXISTS (SELECT FROM scim_memberships m WHERE m.tenant_id = r.tenant_id AND m.${own} = r.id
        AND ${where({ root: list, columns: { value: [`m.${other}`, 'uuid'] } })})`;
    if (!list.multiValued || !scope.json) throw unsupported(list.name);
    const address = list.name === 'emails' && filter && workAddressIn(filter);
    return `(${address ? `r.email = ${bind(foldName(address))} AND` : ''}
      EXISTS (SELECT FROM jsonb_array_elements(${scope.json} -> '${list.name}') item
        WHERE ${where({ root: list, columns: {}, json: 'item' })}))`;
  }

  function compile(filter: Filter, scope: Scope): string {
    if ('left' in filter)
      return `(${compile(filter.left, scope)} ${filter.op} ${compile(filter.right, scope)})`;
    if (filter.op === 'not') return `((${compile(filter.filter, scope)}) IS NOT TRUE)`;

    const path = resolve(scope.root, filter.path) ?? [];
    const [[first, second], last] = [path, path.at(-1)];
    if (!first || !last) throw unsupported(filter.path);
    if (filter.op === 'some') {
      if (second) throw unsupported(filter.path);
      return some(first, filter.filter, scope);
    }
    if (first.multiValued) {
      const inner = { ...filter, path: second?.name ?? 'value' };
      return some(first, filter.op === 'pr' && !second ? undefined : inner, scope);
    }

    const value = filter.op !== 'pr' && childOf(last, 'value');
    const names = [...path, ...(value ? [value] : [])].map(({ name }) => name);
    const inJson = scope.json && first.name !== 'meta' && `(${scope.json} #>> '{${names.join()}}')`;
    const column = scope.columns[names.join('.')] ?? (inJson ? [inJson, 'json'] : undefined);
    if (!column) throw unsupported(filter.path);
    return filter.op === 'pr'
      ? `${column[0]} IS NOT NULL`
      : compare(column, filter.op, filter.value, last.caseExact);
  }

  return compile(whole, top);
}
