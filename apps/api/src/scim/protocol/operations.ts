import { isObject } from '#libs/base/json';
import { ScimError } from './error.js';
import { parsePath, type Filter } from './filter.js';
import { childOf, resolve, type Attribute, type ResourceType } from './schemas.js';
import { fieldOf, isReadOnly } from './values.js';

/** One change to one attribute, whichever of the forms of PATCH it came in. */
export interface Operation {
  readonly op: 'add' | 'replace' | 'remove';
  /** The complex attributes that hold it, from the resource down. */
  readonly parents: readonly Attribute[];
  readonly attribute: Attribute;
  /** Of an attribute with many values: which of them, and which part of each. */
  readonly filter?: Filter;
  readonly sub?: Attribute;
  readonly value: unknown;
}

type Target = Omit<Operation, 'op' | 'value'>;

const OPS = ['add', 'replace', 'remove'] as const;

function targetOf(type: ResourceType, text: string): Target | undefined {
  const { attribute: name, filter, sub: subName } = parsePath(text);
  const path = resolve(type, name) ?? [];
  const [first, second] = path;
  if (first?.multiValued) {
    const sub = subName === undefined ? second : childOf(first, subName);
    const isValid = !(filter && second) && (subName === undefined || sub);
    return isValid ? { parents: [], attribute: first, filter, sub } : undefined;
  }
  const attribute = path.at(-1);
  return attribute && !filter ? { parents: path.slice(0, -1), attribute } : undefined;
}

const isWritable = ({ parents, attribute }: Target): boolean =>
  !isReadOnly(parents[0] ?? attribute);

/** What is not kept must not fail a request that also deactivates someone. */
function isIgnored({ schema, extension }: ResourceType, path: string): boolean {
  const name = path.toLowerCase();
  const isOurs = [schema, extension].some((own) => own && name.startsWith(own.id.toLowerCase()));
  return /(^|:)password$/.test(name) || (name.startsWith('urn:') && !isOurs);
}

function readOperation(type: ResourceType, given: unknown): Operation[] {
  const [name, path, value] = ['op', 'path', 'value'].map((field) => fieldOf(given, field));
  const op = OPS.find((known) => typeof name === 'string' && known === name.toLowerCase());
  if (!op) throw new ScimError('invalidSyntax', 'Each op must be add, replace or remove.');
  if (op !== 'remove' && value === undefined)
    throw new ScimError('invalidValue', `The op ${op} needs a value.`);

  if (path === undefined || path === null || path === '') {
    if (op === 'remove') throw new ScimError('noTarget', 'The op remove needs a path.');
    if (!isObject(value))
      throw new ScimError('invalidValue', 'Without a path, the value must be an object.');
    // Entra ID's keys are paths, and Okta repeats the read-only id.
    return Object.entries(value).flatMap(([key, part]) => {
      const target = targetOf(type, key);
      return target && isWritable(target) ? [{ op, ...target, value: part }] : [];
    });
  }

  if (typeof path !== 'string') throw new ScimError('invalidPath', 'A path must be a string.');
  if (isIgnored(type, path)) return [];
  const target = targetOf(type, path);
  if (!target) throw new ScimError('invalidPath', `A ${type.name} has no attribute ${path}.`);
  if (!isWritable(target)) throw new ScimError('mutability', `${path} is read-only.`);
  return [{ op, ...target, value }];
}

export function readOperations(type: ResourceType, body: unknown): Operation[] {
  const operations = fieldOf(body, 'Operations');
  if (!Array.isArray(operations) || operations.length === 0)
    throw new ScimError('invalidSyntax', 'The body must have a list of Operations.');
  return operations.flatMap((operation) => readOperation(type, operation));
}
