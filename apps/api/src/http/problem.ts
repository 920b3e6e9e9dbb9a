import { STATUS_CODES } from 'node:http';
import type { Response } from 'express';
import { z } from 'zod';
import { clip } from '#libs/base/json';

/** Every error code of the API, with its status. A released code keeps its meaning. */
const STATUS = {
  invalid_request: 400,
  invalid_policy: 400,
  address_not_allowed: 400,
  command_not_allowed: 400,
  login_state_mismatch: 400,
  login_answer_invalid: 400,
  unauthenticated: 401,
  csrf_failed: 403,
  login_required: 403,
  login_denied_by_provider: 403,
  login_claim_mismatch: 403,
  login_offboarded: 403,
  forbidden: 403,
  host_not_allowed: 403,
  tenant_suspended: 403,
  own_call: 403,
  not_an_approver: 403,
  not_found: 404,
  login_not_set_up: 404,
  already_exists: 409,
  conflict: 409,
  already_voted: 409,
  approval_closed: 409,
  last_owner: 409,
  legal_hold: 409,
  limit_reached: 409,
  report_not_ready: 409,
  version_mismatch: 412,
  body_too_large: 413,
  server_unavailable: 422,
  issuer_unavailable: 422,
  auth_set_up_failed: 422,
  link_failed: 422,
  rate_limited: 429,
  internal_error: 500,
  provider_unavailable: 503,
  state_unavailable: 503,
  database_unavailable: 503,
  keys_unavailable: 503,
  storage_unavailable: 503,
} as const;

export type ProblemCode = keyof typeof STATUS;

const faultSchema = z.object({ field: z.string(), message: z.string(), line: z.int().optional() });

export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(STATUS)),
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
    return STATUS[this.code];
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
