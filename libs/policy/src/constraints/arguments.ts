import { z } from 'zod';
import { isObject } from '#libs/base/json';
import { checkAt, parseArgumentKey } from './argument-key.js';
import type { ValueCheck } from './check.js';
import { choicesSchema, noneOf, oneOf } from './choices.js';
import { commandSchema } from './command.js';
import { emailSchema } from './email.js';
import { pathSchema } from './path.js';
import { sqlSchema } from './sql.js';
import { urlSchema } from './url.js';

/** Undefined if every constraint holds; else a phrase that says what to change. */
export type ArgumentsCheck = (args: unknown) => string | undefined;

const flag = z.boolean('must be true or false').optional();

const constraintsSchema = z
  .strictObject({
    path: pathSchema.optional().describe('The value is a file path.'),
    command: commandSchema.optional().describe('The value is a Bash command.'),
    url: urlSchema.optional().describe('The value is a URL.'),
    email: emailSchema.optional().describe('The value is a list of email addresses.'),
    sql: sqlSchema.optional().describe('The value is SQL.'),
    oneOf: choicesSchema.optional().describe('The allowed values or globs.'),
    noneOf: choicesSchema.optional().describe('The forbidden values or globs.'),
    optional: flag.describe('Whether the argument may be missing or null.'),
    ignoreCase: flag.describe('Whether `oneOf` and `noneOf` ignore case.'),
  })
  .transform((fields, context) => {
    const { path, command, url, email, sql, optional = false, ignoreCase = false } = fields;
    const choices = [
      fields.oneOf && oneOf(fields.oneOf, ignoreCase),
      fields.noneOf && noneOf(fields.noneOf, ignoreCase),
    ];
    const checks = [...choices, path, command, url, email, sql].filter((check) => !!check);
    if (checks.length === 0) {
      context.addIssue('must have a constraint: path, command, url, email, sql, oneOf or noneOf');
    } else if (ignoreCase && !choices.some(Boolean)) {
      const message = 'applies only to oneOf and noneOf';
      context.addIssue({ code: 'custom', path: ['ignoreCase'], message });
    }
    const check: ValueCheck = (value) => firstObjection(checks, value);
    return { check, optional };
  });

function firstObjection(checks: readonly ValueCheck[], value: unknown): string | undefined {
  for (const check of checks) {
    const objection = check(value);
    if (objection !== undefined) return objection;
  }
  return undefined;
}

/** The `arguments` mapping of a `require` rule. */
export const argumentsSchema = z
  .unknown()
  // A zod record drops this key in silence, and its constraint with it.
  .refine((mapping) => !isObject(mapping) || !Object.hasOwn(mapping, '__proto__'), {
    path: ['__proto__'],
    error: 'cannot be the name of an argument',
  })
  .pipe(z.record(z.string(), constraintsSchema, 'must be a mapping of arguments to constraints'))
  .transform((mapping, context): ArgumentsCheck => {
    const entries = Object.entries(mapping);
    if (entries.length === 0) context.addIssue('must name at least one argument');

    const checks = entries.flatMap(([key, { check, optional }]) => {
      const steps = parseArgumentKey(key);
      if (steps) return [checkAt(steps, optional, check)];
      const message = 'must name an argument, as path, paths[], files[].path or options.path do';
      context.addIssue({ code: 'custom', path: [key], message });
      return [];
    });
    return (args = {}) =>
      isObject(args) ? firstObjection(checks, args) : 'the arguments must be an object';
  });
