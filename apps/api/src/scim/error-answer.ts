import type { Response } from 'express';
import type { Problem } from '../http/problem.js';
import { ScimError } from './protocol/error.js';

export const MEDIA_TYPE = 'application/scim+json';

export const errorBody = (status: number, detail: string, scimType?: string): object => ({
  schemas: ['urn:ietf:params:scim:api:messages:2.0:Error'],
  status: String(status),
  scimType,
  detail,
});

/** Providers show their admins the detail of an error, if it has the form of RFC 7644. */
export function sendScimError(problem: Problem, response: Response): void {
  const { status, code, message } = problem;
  const other = code === 'invalid_request' ? 'invalidSyntax' : undefined;
  if (status === 401) response.setHeader('www-authenticate', 'Bearer realm="gatehouse"');
  response
    .status(status)
    .type(MEDIA_TYPE)
    .json(errorBody(status, message, problem instanceof ScimError ? problem.scimType : other));
}
