import { isDeepStrictEqual } from 'node:util';
import { SCIM_LIMITS } from '#libs/auth/logins';
import { isObject } from '#libs/base/json';
import { ScimError } from './error.js';
import type { Comparison, Filter } from './filter.js';
import type { Operation } from './operations.js';
import { childOf, type Attribute, type ResourceType } from './schemas.js';
import { isReadOnly, readOne, readResource, readValue, type Resource } from './values.js';

const COMPARE: Record<Comparison, (actual: string, wanted: string) => boolean> = {
  eq: (actual, wanted) => actual === wanted,
  ne: (actual, wanted) => actual !== wanted,
  co: (actual, wanted) => actual.includes(wanted),
  sw: (actual, wanted) => actual.startsWith(wanted),
  ew: (actual, wanted) => actual.endsWith(wanted),
  gt: (actual, wanted) => actual > wanted,
  ge: (actual, wanted) => actual >= wanted,
  lt: (actual, wanted) => actual < wanted,
  le: (actual, wanted) => actual <= wanted,
};

function matches(attribute: Attribute, filter: Filter, item: Resource): boolean {
  if ('left' in filter) {
    const both = [filter.left, filter.right].map((side) => matches(attribute, side, item));
    return filter.op === 'and' ? !both.includes(false) : both.includes(true);
  }
  if (filter.op === 'not') return !matches(attribute, filter.filter, item);
  const child = childOf(attribute, filter.path);
  if (!child || filter.op === 'some')
    throw new ScimError('invalidPath', `${attribute.name} cannot be filtered by ${filter.path}.`);
  const actual = item[child.name] as string | boolean | undefined;
  if (filter.op === 'pr') return actual !== undefined;
  const fold = (text: string): string => (child.caseExact ? text : text.toLowerCase());
  return actual === undefined
    ? filter.op === 'ne'
    : COMPARE[filter.op](fold(String(actual)), fold(filter.value));
}

/** Entra ID sets `emails[type eq "work"].value` whether or not there is such an address yet. */
function itemMatching(attribute: Attribute, filter: Filter): Resource {
  if (filter.op === 'and')
    return { ...itemMatching(attribute, filter.left), ...itemMatching(attribute, filter.right) };
  const child = filter.op === 'eq' && childOf(attribute, filter.path);
  if (!child) throw new ScimError('noTarget', `No value of ${attribute.name} matches the filter.`);
  return { [child.name]: readOne(child, filter.value) };
}

/** A complex value is merged into the one that is there. */
function assign(holder: Resource, attribute: Attribute, value: unknown): void {
  if (attribute.type !== 'complex' || !isObject(value)) {
    holder[attribute.name] = readOne(attribute, value);
    return;
  }
  merge((holder[attribute.name] ??= {}) as Resource, attribute, value);
}

function merge(target: Resource, attribute: Attribute, value: object): void {
  for (const [name, field] of Object.entries(value)) {
    const child = childOf(attribute, name);
    if (child && !isReadOnly(child)) assign(target, child, field);
  }
}

/** Only one value can be the primary one, and it is the latest to say so. */
function withOnePrimary(items: Resource[], changed: readonly Resource[]): Resource[] {
  const primary = changed.findLast((item) => item.primary === true);
  for (const item of items) if (primary && item !== primary && item.primary) item.primary = false;
  return items;
}

function patchWholeList(items: Resource[], { op, attribute, value }: Operation): Resource[] {
  const given = (readValue(attribute, value) ?? []) as Resource[];
  if (op === 'replace') return given;
  if (op === 'remove') {
    const isGiven = (item: Resource): boolean =>
      given.some((one) => Object.entries(one).every(([name, part]) => item[name] === part));
    return value === undefined || value === null ? [] : items.filter((item) => !isGiven(item));
  }
  const added = given.filter((one) => !items.some((item) => isDeepStrictEqual(item, one)));
  return withOnePrimary([...items, ...added], added);
}

function patchList(items: Resource[], operation: Operation): Resource[] {
  const { op, attribute, filter, sub, value } = operation;
  if (!filter && !sub) return patchWholeList(items, operation);
  const chosen = items.filter((item) => !filter || matches(attribute, filter, item));
  const removes = op === 'remove' || value === null;
  if (removes && (!sub || sub.name === 'value'))
    return items.filter((item) => !chosen.includes(item));
  if (chosen.length === 0 && !removes) {
    chosen.push(filter ? itemMatching(attribute, filter) : {});
    items.push(...chosen);
  }
  for (const item of chosen)
    if (sub) assign(item, sub, removes ? null : value);
    else Object.assign(item, readOne(attribute, value));
  return withOnePrimary(items, chosen);
}

/** The resource after the operations. The one that is given stays as it is. */
export function patch(
  type: ResourceType,
  before: object,
  operations: readonly Operation[],
): Resource {
  if (operations.length > SCIM_LIMITS.changesPerPatch)
    throw new ScimError(
      'tooMany',
      `A PATCH can change at most ${SCIM_LIMITS.changesPerPatch} attributes.`,
    );
  const resource = readResource(type, before);
  for (const operation of operations) {
    const { op, parents, attribute, value } = operation;
    const holder = parents.reduce((outer, { name }) => (outer[name] ??= {}) as Resource, resource);
    if (attribute.multiValued) {
      const items = (holder[attribute.name] ?? []) as Resource[];
      holder[attribute.name] = readValue(attribute, patchList(items, operation));
    } else assign(holder, attribute, op === 'remove' ? null : value);
  }
  return readResource(type, resource);
}
