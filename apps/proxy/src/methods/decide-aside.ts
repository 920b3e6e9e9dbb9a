import { randomUUID } from 'node:crypto';
import { examined } from '../decision/examine.js';
import type { Asked, Call, Located } from '../request.js';
import { begin, check, refused } from '../step.js';
import { needsApproval } from '../decision/approve.js';
import { flow } from '../decision/flow.js';
import { inspect } from '../decision/inspect.js';
import { permit } from '../decision/permit.js';

/** Some requests are not calls, and still carry the caller's text to a server. */

const checks = begin(check(permit))
  .next(check(inspect))
  .next(check(needsApproval))
  .next(check(flow));

const asCall = (request: Asked, located: Located): Call | Promise<Call> =>
  examined({
    ...request,
    ...located,
    callId: randomUUID(),
    argumentsText: '{}',
    argumentsValue: {},
    inputResponses: undefined,
    examination: undefined,
  });

export async function decideAside(request: Asked, located: Located): Promise<Call> {
  const call = (await checks.run(await asCall(request, located))) as Call;
  const [demand] = call.notes?.demands ?? [];
  if (!demand || call.verdict?.decision === 'deny') return call;
  const reason = "it needs a person's approval, which this kind of request cannot wait for";
  return refused(call, { code: 'resource_not_allowed', rule: demand.rule, reason });
}

export async function flowAllows(request: Asked, located: Located): Promise<boolean> {
  const call = await asCall(request, located);
  if (call.verdict) return false;
  const outcome = await flow(call);
  return outcome?.decision !== 'deny' && !outcome?.notes?.demands?.length;
}
