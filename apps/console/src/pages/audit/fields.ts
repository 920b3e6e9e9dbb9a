import type { Item } from '#libs/api-client';
import type { CallFinding } from '../../ui/call-findings.js';

/** Each type adds fields of its own, an erased event has none, and a tampered one may hold anything. */
export type AuditEvent = Item<'GET /audit/events'>;

function valueAt(value: unknown, path: string): unknown {
  return path
    .split('.')
    .reduce<unknown>(
      (at, key) => (typeof at === 'object' && at !== null ? Reflect.get(at, key) : undefined),
      value,
    );
}

/** The text at the first of the dotted paths that has any. */
export function textAt(value: unknown, ...paths: string[]): string | undefined {
  return paths
    .map((path) => valueAt(value, path))
    .find((found): found is string => typeof found === 'string' && found !== '');
}

export function numberAt(value: unknown, path: string): number | undefined {
  const found = valueAt(value, path);
  return typeof found === 'number' ? found : undefined;
}

export function listAt(value: unknown, path: string): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}

export const textsAt = (value: unknown, path: string): string[] =>
  listAt(value, path).filter((item) => typeof item === 'string');

export const findingsOf = (event: AuditEvent): CallFinding[] =>
  listAt(event, 'findings').map((finding) => ({
    detector: textAt(finding, 'detector') ?? 'unknown',
    score: numberAt(finding, 'score'),
    where: textAt(finding, 'where'),
    through: textsAt(finding, 'through'),
    inDocument: valueAt(finding, 'inDocument') === true,
  }));

export const isResult = ({ type }: AuditEvent): boolean => type.endsWith('.result');
