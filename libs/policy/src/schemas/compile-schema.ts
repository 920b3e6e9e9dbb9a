import type { Ajv, ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { _Code } from 'ajv/dist/compile/codegen/code.js';
import type { ValueScopeName } from 'ajv/dist/compile/codegen/scope.js';
import { clip, isObject, type JsonObject } from '#libs/base/json';
import { describeErrors } from './describe-errors.js';
import { replaceEqualityKeywords } from './equality.js';
import { mayHaveFormat } from './formats.js';
import { Normalizer, type Normalized } from './normalize.js';
import { patternEngine, type Engine } from './patterns.js';
import { Interpretations } from './interpretations.js';
import { withoutBigints } from './without-bigints.js';

export interface Validator {
  /**
   * Undefined if the value fits; else a phrase for the model that repeats no value. Looking for
   * bigints walks all of the value, which one from `JSON.parse` can be spared.
   */
  validate(value: unknown, mayHoldBigints?: boolean): string | undefined;
}

const MAX_VALUES = 20_000;
const MAX_TEXT = 1024 * 1024;
const MAX_DEPTH = 64;
/** Ajv nests the code of each member in that of the one before, and the stack ends near 1,500. */
const MAX_WIDTH = 1000;
const SIDE_BY_SIDE =
  /^(properties|patternProperties|dependencies|dependentSchemas|dependentRequired|allOf|anyOf|oneOf|prefixItems)$/;

/** How many members a schema checks one after another. */
function widthOf(schema: object): number {
  return Object.entries(schema as JsonObject).reduce((sum, [keyword, members]) => {
    const counts = keyword === 'items' ? Array.isArray(members) : SIDE_BY_SIDE.test(keyword);
    return counts && typeof members === 'object' ? sum + Object.keys(members ?? {}).length : sum;
  }, 0);
}

export function sizeFault(schema: unknown): string | undefined {
  const pending = [{ value: schema, depth: 0, around: 0 }];
  let text = 0;
  for (const { value, depth, around } of pending) {
    if (depth > MAX_DEPTH) return `the schema is nested past the limit of ${MAX_DEPTH} levels`;
    if (typeof value === 'string') text += value.length;
    if (typeof value !== 'object' || value === null) continue;
    const width = around + widthOf(value);
    if (width > MAX_WIDTH)
      return `the schema is over the limit of ${MAX_WIDTH} properties or alternatives, with those around them`;
    for (const [key, child] of Object.entries(value as JsonObject)) {
      text += key.length;
      if (pending.push({ value: child, depth: depth + 1, around: width }) > MAX_VALUES) {
        return `the schema is over the limit of ${MAX_VALUES} values`;
      }
    }
  }
  return text > MAX_TEXT ? `the schema is over the limit of ${MAX_TEXT} characters` : undefined;
}

/**
 * Ajv declares a constant for each pattern, enum and reference, and copies all the earlier
 * declarations to add one. Asked for one at a time, it takes linear time.
 */
function declareInLinearTime({ scope }: Ajv): void {
  const declare = scope.scopeRefs.bind(scope);
  scope.scopeRefs = (scopeName, values) => {
    if (!values) return declare(scopeName);
    const declarations = Object.entries<{ values(): Iterable<ValueScopeName> } | undefined>(
      values,
    ).flatMap(([prefix, names]) =>
      Array.from(names?.values() ?? [], (name) =>
        declare(scopeName, { [prefix]: new Set([name]) }).toString(),
      ),
    );
    return new _Code(declarations.join(''));
  };
}

/** Each schema has an ajv of its own, so that nothing outlives the validator. */
function compile(schema: JsonObject, regExp: Engine, readings: Interpretations): ValidateFunction {
  const ajv = new Ajv2020({
    meta: false,
    validateSchema: false,
    strict: false,
    validateFormats: false,
    ownProperties: true,
    logger: false,
    messages: false,
    // Inlining copies a definition for each reference to it.
    inlineRefs: false,
    loopRequired: 16,
    // In binary floating point, 19.99 is not quite a multiple of 0.01.
    multipleOfPrecision: 6,
    code: { regExp, optimize: false },
  });
  replaceEqualityKeywords(ajv);
  declareInLinearTime(ajv);
  readings.addKeywordTo(ajv);
  ajv.addKeyword({
    keyword: 'checkedFormat',
    type: 'string',
    errors: false,
    validate: (name: string, text: string) =>
      mayHaveFormat(name, text) || readings.takesFirstWay('formats'),
  });
  return ajv.compile(schema);
}

function withNormalized<T>(
  schema: unknown,
  use: (normalized: Normalized, engine: Engine, readings: Interpretations) => T,
): T | { fault: string } {
  const fault = sizeFault(schema);
  if (fault !== undefined) return { fault };
  const plain = withoutBigints(schema);
  if (!isObject(plain) && typeof plain !== 'boolean')
    return { fault: 'the schema is not an object' };
  try {
    const readings = new Interpretations();
    const engine = patternEngine(readings);
    return use(new Normalizer(plain, engine).run(), engine, readings);
  } catch (error) {
    return { fault: `the schema does not compile: ${clip((error as Error).message)}` };
  }
}

/**
 * Never throws, never fetches, and neither it nor its validator changes what it is given. A flaw in
 * one part leaves the rest enforced: only a schema that is past a limit, or is none, has a fault.
 */
export function compileSchema(schema: unknown): Validator | { fault: string } {
  return withNormalized<Validator>(schema, (normalized, engine, readings) => {
    const fits = compile(normalized.schema, engine, readings);
    return {
      validate: (value, mayHoldBigints = true) => validate(fits, readings, value, mayHoldBigints),
    };
  });
}

/** The parts of a schema that its validator does not enforce, each with its JSON pointer and the reason. */
export function unenforcedParts(schema: unknown): string[] {
  const parts = withNormalized(schema, ({ unenforced }) => unenforced);
  return 'fault' in parts ? [`all of it: ${parts.fault}`] : parts;
}

function validate(
  fits: ValidateFunction,
  readings: Interpretations,
  value: unknown,
  mayHoldBigints: boolean,
): string | undefined {
  try {
    const plain = mayHoldBigints ? withoutBigints(value) : value;
    // The first reading is the most lenient as a rule, so its errors are the ones to mend.
    let errors: ValidateFunction['errors'];
    const fitsOne = readings.some(() => {
      const isFit = fits(plain);
      errors ??= fits.errors;
      return isFit;
    });
    return fitsOne ? undefined : describeErrors(errors ?? [], plain);
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
    return 'the arguments cannot be checked, as they or the schema are nested without end';
  } finally {
    // Errors hold keys of the value, which a cached validator must not keep.
    fits.errors = null;
  }
}
