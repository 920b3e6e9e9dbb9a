import { untilDecided } from './decision/decide-again.js';
import { begin, check } from './step.js';
import { admit } from './http/admit.js';
import { approve, needsApproval } from './decision/approve.js';
import { authenticate } from './authentication/authenticate.js';
import { floodLimit } from './http/flood-limit.js';
import { flow } from './decision/flow.js';
import { forward } from './forwarding/forward.js';
import { inspect, withoutPlaceholders } from './decision/inspect.js';
import { joinSession } from './http/join-session.js';
import { linked } from './decision/linked.js';
import { negotiate } from './http/negotiate.js';
import { notSuspended } from './decision/not-suspended.js';
import { parse } from './http/parse.js';
import { permit } from './decision/permit.js';
import { pinned } from './decision/pinned.js';
import { record } from './recording/commit.js';
import { resume } from './decision/resume.js';
import { route } from './methods/route.js';
import { keepSeat, takeSeat } from './http/concurrency-limit.js';
import { toolLimit } from './decision/tool-limit.js';
import { unambiguous } from './decision/unambiguous.js';
import { matchesSchema, meetsRequirements } from './decision/validate.js';

/** What happens to a call. One that has waited for approval starts again from the top. */
const decision = begin(check(notSuspended))
  .next(check(permit))
  .next(check(pinned)) // After `permit`, so that only a caller who may use a tool learns that it changed.
  .next(check(unambiguous))
  .next(check(withoutPlaceholders)) // Before the schema, whose advice would lead a model to make up a value.
  .next(check(matchesSchema))
  .next(check(meetsRequirements))
  .next(check(inspect))
  .next(check(linked))
  .next(resume)
  .next(check(needsApproval))
  .next(check(flow))
  .next(check(toolLimit))
  .next(approve)
  .next(record); // Refused calls end here.

/** What happens to a request, from top to bottom. */
export const pipeline = begin(admit)
  .next(authenticate)
  .next(takeSeat)
  .next(floodLimit)
  .next(parse)
  .next(keepSeat)
  .next(negotiate)
  .next(joinSession)
  .next(route) // Only calls of tools, prompts and resources go further: it answers the rest itself.
  .next(untilDecided(decision.run))
  .next(forward); // It also screens the answer.
