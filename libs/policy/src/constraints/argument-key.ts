import { findCaseVariant, isObject } from '#libs/base/json';
import type { Violation, ValueCheck } from './check.js';

const EVERY_ELEMENT = '[]';
const MAX_KEY_LENGTH = 256;
const KEY_PART = /^(?!\s)([^[\]*\p{Cc}]+)(?<!\s)((?:\[\])*)$/u;

/** `files[].path` is the steps `files`, `[]` and `path`. */
export function parseArgumentKey(key: string): string[] | undefined {
  if (key.length > MAX_KEY_LENGTH) return undefined;
  const steps: string[] = [];
  for (const part of key.split('.')) {
    const [, name, brackets = ''] = KEY_PART.exec(part) ?? [];
    if (name === undefined) return undefined;
    steps.push(name, ...(brackets.match(/\[\]/g) ?? []));
  }
  return steps;
}

type Visit = (value: unknown, place: string) => Violation;

/** Runs `check` on every value that the steps lead to, and names the one that fails. */
export function checkAt(steps: string[], optional: boolean, check: ValueCheck): ValueCheck {
  const atLeaf: Visit = (value, place) => {
    const objection = check(value);
    return objection && `${place} ${objection}`;
  };
  const visit = steps.reduceRight<Visit>((inner, step, at) => {
    const next = optional ? unlessNull(inner) : inner;
    return step === EVERY_ELEMENT
      ? everyElement(next)
      : member(step, dottedKeys(steps.slice(at)), optional, next);
  }, atLeaf);
  return (args) => visit(args, '');
}

/** `a.b` and `a.b.c`, for the steps `a`, `b` and `c`. */
function dottedKeys(steps: readonly string[]): string[] {
  const names = steps.filter((step) => step !== EVERY_ELEMENT);
  return names.slice(1).map((_name, at) => names.slice(0, at + 2).join('.'));
}

/** Many clients send null for what they leave out. */
function unlessNull(next: Visit): Visit {
  return (value, place) => (value === null ? undefined : next(value, place));
}

function everyElement(next: Visit): Visit {
  return (value, place) => {
    if (!Array.isArray(value)) return `${place} must be an array`;
    for (const [index, element] of value.entries()) {
      const objection = next(element, `${place}[${index}]`);
      if (objection !== undefined) return objection;
    }
    return undefined;
  };
}

function member(name: string, dotted: readonly string[], optional: boolean, next: Visit): Visit {
  const known = new Set([name]);
  return (value, parent) => {
    if (!isObject(value)) return `${parent} must be an object`;
    const place = parent ? `${parent}.${name}` : name;
    if (findCaseVariant(Object.keys(value), known)) {
      return `${place} must be spelled in exactly that case, and only once`;
    }
    // Some servers unfold a key such as "a.b", which would then go unchecked.
    if (dotted.some((key) => Object.hasOwn(value, key))) {
      return `${place} must be a nested object, not part of a key with dots`;
    }
    if (Object.hasOwn(value, name)) return next(value[name], place);
    return optional ? undefined : `${place} is missing`;
  };
}
