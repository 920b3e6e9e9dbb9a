import { STATUS_CODES } from 'node:http';
import type { Response } from 'express';
import { z } from 'zod';
import { clip } from '#libs/base/json';
import { PROBLEMS, type ProblemCode } from '#libs/contracts/codes';

const faultSchema = z.object({ field: z.string(), message: z.string(), line: z.int().optional() });

export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(PROBLEMS)),
  detail: z.string(),
  errors: z.array(faultSchema).optional(),
});

/** An error for the API's caller, sent as an RFC 9457 problem document. */
export class Problem extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
    private readonly errors?: readonly z.infer<typeof faultSchema>[],
  ) {
    super(detail);
  }

  get status(): number {
    return PROBLEMS[this.code].status;
  }

  send(response: Response): void {
    const { code, status, message: detail, errors } = this;
    if (status === 401) response.setHeader('www-authenticate', 'Bearer realm="gatehouse"');
    response
      .status(status)
      .type('application/problem+json')
      .json({ type: 'about:blank', title: STATUS_CODES[status], status, code, detail, errors });
  }
}

export function found<T>(row: T | null | undefined, what: string): T {
  if (row === null || row === undefined)
    throw new Problem('not_found', `There is no such ${what}.`);
  return row;
}

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[];
}

export function invalidRequest(issues: readonly Issue[]): Problem {
  const errors = issues.slice(0, 20).map(({ path = [], message }) => ({
    field: clip(path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.')),
    message: clip(message, 400),
  }));
  const detail = errors
    .map(({ field, message }) => (field ? `${field}: ${message}` : message))
    .join('; ');
  return new Problem('invalid_request', detail, errors);
}

export const invalidField = (field: string, message: string): Problem =>
  invalidRequest([{ path: [field], message }]);
