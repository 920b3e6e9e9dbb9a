import { SCIM_LIMITS } from '#libs/auth/logins';
import { isObject } from '#libs/base/json';
import { ScimError } from './error.js';
import { resolve, type Attribute, type ResourceType } from './schemas.js';

export type Resource = Record<string, unknown>;

export const isReadOnly = ({ mutability }: Attribute): boolean => mutability === 'readOnly';

/** SCIM's names have no case. */
export const fieldOf = (value: unknown, name: string): unknown =>
  isObject(value)
    ? Object.entries(value).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1]
    : undefined;

const invalid = ({ name }: Attribute, what: string): ScimError =>
  new ScimError('invalidValue', `${name} must ${what}.`);

/**
 * A value as it is stored: under the schema's own names, and without what is null, empty, unknown
 * or read-only. Nothing, if that leaves nothing.
 */
export function readValue(attribute: Attribute, given: unknown): unknown {
  if (!attribute.multiValued) return readOne(attribute, given);
  const list = [given].flat();
  if (list.length > SCIM_LIMITS.valuesPerAttribute)
    throw invalid(attribute, `have at most ${SCIM_LIMITS.valuesPerAttribute} values`);
  const values = list.map((one) => readOne(attribute, one)).filter((one) => one !== undefined);
  return values.length > 0 ? values : undefined;
}

export function readOne(attribute: Attribute, given: unknown): unknown {
  // Entra ID puts a single value in a list at times.
  const value: unknown = Array.isArray(given) && given.length <= 1 ? given[0] : given;
  if (value === null || value === undefined) return undefined;
  if (attribute.type === 'complex') return readComplex(attribute, value);
  if (attribute.type === 'boolean') {
    // Entra ID sends "True" and "False".
    if (typeof value === 'string' && /^(true|false)$/i.test(value)) return /^true$/i.test(value);
    if (typeof value !== 'boolean') throw invalid(attribute, 'be true or false');
    return value;
  }
  if (typeof value !== 'string' || /[\0\p{Cs}]/u.test(value))
    throw invalid(attribute, 'be a string of valid Unicode, without NUL');
  return value;
}

function readComplex(attribute: Attribute, value: unknown): Resource | undefined {
  // Entra ID sends a manager as a bare id.
  const fields = typeof value === 'string' && resolve(attribute, 'value') ? { value } : value;
  if (!isObject(fields)) throw invalid(attribute, 'be an object');
  const read: Resource = {};
  for (const [name, field] of Object.entries(fields)) {
    const path = resolve(attribute, name);
    const child = path?.length === 1 ? path[0] : undefined;
    if (!child || isReadOnly(child)) continue;
    if (child.name in read) throw invalid(child, 'be given only once');
    const kept = readValue(child, field);
    if (kept !== undefined) read[child.name] = kept;
  }
  return Object.keys(read).length > 0 ? read : undefined;
}

export function readResource(type: ResourceType, body: unknown): Resource {
  if (!isObject(body)) throw new ScimError('invalidSyntax', 'The body must be a JSON object.');
  return readComplex(type, body) ?? {};
}

/** An attribute by which a resource is looked up. */
export function identifierOf(resource: Resource, name: string): string | null {
  const value = resource[name];
  if (typeof value !== 'string' || value.trim() === '') return null;
  if (value.length > SCIM_LIMITS.nameLength || /\p{Cc}/u.test(value))
    throw new ScimError(
      'invalidValue',
      `${name} can have at most ${SCIM_LIMITS.nameLength} characters, and no control characters.`,
    );
  return value;
}

export function requiredName(resource: Resource, name: string): string {
  const value = identifierOf(resource, name);
  if (value === null) throw new ScimError('invalidValue', `${name} is required.`);
  return value;
}
