import { untilDecided } from './approvals/decide-again.js';
import { begin, check } from './step.js';
import { admit } from './steps/admit.js';
import { approve, needsApproval } from './steps/approve.js';
import { authenticate } from './steps/authenticate.js';
import { floodLimit } from './steps/flood-limit.js';
import { flow } from './steps/flow.js';
import { forward } from './steps/forward.js';
import { inspect, withoutPlaceholders } from './steps/inspect.js';
import { joinSession } from './steps/join-session.js';
import { linked } from './steps/linked.js';
import { negotiate } from './steps/negotiate.js';
import { notSuspended } from './steps/not-suspended.js';
import { parse } from './steps/parse.js';
import { permit } from './steps/permit.js';
import { pinned } from './steps/pinned.js';
import { record } from './steps/record.js';
import { resume } from './steps/resume.js';
import { route } from './steps/route.js';
import { keepSeat, takeSeat } from './steps/take-seat.js';
import { toolLimit } from './steps/tool-limit.js';
import { unambiguous } from './steps/unambiguous.js';
import { matchesSchema, meetsRequirements } from './steps/validate.js';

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
