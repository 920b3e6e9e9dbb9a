import type { ErrorObject } from 'ajv';
import { clip, isObject } from '#libs/base/json';
import { canonical } from './equality.js';

/** A key comes from the caller too, so only one that looks like a name is repeated. */
const shown = (key: string): string =>
  /^[\p{L}_$@][\p{L}_$@ .-]{0,39}\d{0,3}$/u.test(key) ? key : '*';

function subject(pointer: string, root: unknown, member?: string): string {
  let place = '';
  let value = root;
  for (const escaped of pointer.split('/').slice(1)) {
    const key = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
    place += Array.isArray(value) ? `[${key}]` : `.${shown(key)}`;
    value = Array.isArray(value) ? value[Number(key)] : isObject(value) ? value[key] : undefined;
  }
  if (member !== undefined) place += `.${member}`;
  return place ? `the argument ${clip(place.replace(/^\./, ''))}` : 'the arguments';
}

function typeNames(errors: readonly ErrorObject[]): string {
  const types = new Set(errors.flatMap(({ params }) => String(params.type).split(',')));
  const withArticle = (type: string): string =>
    type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;
  return [...types].map(withArticle).join(' or ');
}

const COMPARISONS: Readonly<Record<string, string>> = {
  '>=': 'at least',
  '<=': 'at most',
  '>': 'more than',
  '<': 'less than',
};

function demand(error: ErrorObject): string {
  const param = (name: string): string => clip(String(error.params[name]));
  const bound = `${error.keyword.startsWith('min') ? 'at least' : 'at most'} ${param('limit')}`;
  switch (error.keyword) {
    case 'type':
      return `must be ${typeNames([error])}`;
    case 'enum':
      return `must be one of ${clip((error.params.allowed as unknown[]).map(canonical).join(', '))}`;
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return `must be ${COMPARISONS[param('comparison')] ?? 'within'} ${param('limit')}`;
    case 'multipleOf':
      return `must be a multiple of ${param('multipleOf')}`;
    case 'minLength':
    case 'maxLength':
      return `must have ${bound} characters`;
    case 'minItems':
    case 'maxItems':
    case 'items':
    case 'additionalItems':
    case 'unevaluatedItems':
      return `must have ${bound} items`;
    case 'minProperties':
    case 'maxProperties':
      return `must have ${bound} properties`;
    case 'pattern':
      return `must match the pattern ${param('pattern')}`;
    case 'uniqueItems':
      return 'must not hold the same item twice';
    case 'anyOf':
      return 'must fit one of the forms that the schema allows';
    case 'oneOf':
      return 'must fit exactly one of the forms that the schema allows';
    case 'propertyNames':
      return 'must have only keys that the schema allows';
    case 'false schema':
      return 'must be left out';
    default:
      return `must meet the schema's ${error.keyword} rule`;
  }
}

/** For an optional value, written as `anyOf: [X, null]`, what X demands is the useful part. */
function decisive(errors: readonly ErrorObject[]): ErrorObject | undefined {
  const last = errors.at(-1);
  if (last?.keyword !== 'anyOf' && last?.keyword !== 'oneOf') return last;
  if (last.params.passingSchemas) return last;
  const branches = errors.slice(0, -1);
  const nearer = branches.filter(
    ({ keyword, instancePath }) => keyword !== 'type' || instancePath !== last.instancePath,
  );
  if (nearer.length === 0 && branches.length > 0) {
    const type = branches.map(({ params }) => String(params.type)).join();
    return { ...last, keyword: 'type', params: { type } };
  }
  return nearer.length === 1 ? nearer[0] : last;
}

export function describeErrors(errors: readonly ErrorObject[], value: unknown): string {
  // An `if` only repeats that its branch failed.
  const error = decisive(errors.filter(({ keyword }) => keyword !== 'if'));
  if (!error) return 'the arguments must fit the schema';
  const params: Readonly<Record<string, unknown>> = error.params;
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (typeof params.missingProperty === 'string') {
    return `${subject(error.instancePath, value, params.missingProperty)} is missing`;
  }
  if (typeof extra === 'string') {
    return `${subject(error.instancePath, value, shown(extra))} is not in the schema`;
  }
  return `${subject(error.instancePath, value)} ${demand(error)}`;
}
