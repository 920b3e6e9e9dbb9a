import { Catch } from '@nestjs/common';
import type { Response } from 'express';
import { ProblemFilter } from '../http/problem.filter.js';
import type { Problem } from '../http/problem.js';
import { ScimError } from './protocol/error.js';
import type { ScimRequest } from './scim-access.js';

export const MEDIA_TYPE = 'application/scim+json';

export const errorBody = (status: number, detail: string, scimType?: string): object => ({
  schemas: ['urn:ietf:params:scim:api:messages:2.0:Error'],
  status: String(status),
  scimType,
  detail,
});

/** Providers show their admins the detail of an error, if it has the form of RFC 7644. */
@Catch()
export class ScimFilter extends ProblemFilter {
  protected override send(problem: Problem, response: Response): void {
    const { status, code, message } = problem;
    const other = code === 'invalid_request' ? 'invalidSyntax' : undefined;
    if (status === 401) response.setHeader('www-authenticate', 'Bearer realm="gatehouse"');
    response
      .status(status)
      .type(MEDIA_TYPE)
      .json(errorBody(status, message, problem instanceof ScimError ? problem.scimType : other));
  }

  /** Someone whom the company has let go still has access then, which the log must show. */
  protected override record(request: ScimRequest, error: unknown, problem: Problem): Promise<void> {
    const { scimClient } = request;
    if (problem.code !== 'last_owner' || !scimClient) return super.record(request, error, problem);
    return this.refusals.add(String(request.params.slug), {
      type: 'request.refused',
      actor: scimClient.tokenId,
      code: problem.code,
      address: scimClient.address,
      detail: { route: 'SCIM', reason: problem.message },
    });
  }
}
