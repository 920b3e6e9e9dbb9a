import { Catch } from '@nestjs/common';
import { ProblemFilter } from '../http/problem.filter.js';
import type { Problem } from '../http/problem.js';
import { SCIM_ACTOR, type ScimRequest } from './scim-access.js';

@Catch()
export class ScimFilter extends ProblemFilter {
  /** Someone whom the company has let go still has access then, which the log must show. */
  protected override record(request: ScimRequest, error: unknown, problem: Problem): Promise<void> {
    const { scimClient } = request;
    if (problem.code !== 'last_owner' || !scimClient) return super.record(request, error, problem);
    return this.refusals.add(String(request.params.slug), {
      type: 'request.refused',
      actor: scimClient.tokenId,
      code: problem.code,
      address: scimClient.address,
      detail: {
        route: 'SCIM',
        reason: problem.message,
        by: { id: scimClient.tokenId, name: SCIM_ACTOR },
      },
    });
  }
}
