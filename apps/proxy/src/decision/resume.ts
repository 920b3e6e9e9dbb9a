import { isObject } from '#libs/base/json';
import { redeem } from '../forwarding/continuations.js';
import type { Call } from '../request.js';
import { refusalFor, refused } from '../step.js';

/** A call that answers `input_required` has passed every check anew, and now shows its token. */
export function resume(call: Call): Call | Promise<Call> {
  const { requestState = null, inputResponses } = call.message.params;
  if (call.verdict?.decision !== 'allow') return call;

  // A stateless server cannot tell whether it ever asked for these.
  for (const response of Object.values(isObject(inputResponses) ? inputResponses : {}).filter(
    isObject,
  )) {
    const kind = 'roots' in response ? 'roots' : 'model' in response ? 'sampling' : undefined;
    if (kind && !call.host?.settings[kind])
      return refused(call, {
        code: 'input_not_relayed',
        reason: `${kind} is off in the server's settings`,
      });
  }
  if (requestState === null) return call;
  return withContinuation(call, requestState).catch((error: unknown) =>
    refused(call, refusalFor(call, error)),
  );
}

async function withContinuation(call: Call, requestState: unknown): Promise<Call> {
  const continuation =
    typeof requestState === 'string' &&
    (await (call.exchange.continuation ??= redeem(call, requestState)));
  if (continuation) return { ...call, continuation };
  return refused(call, {
    code: 'invalid_continuation',
    reason:
      'its requestState is used, expired, or not for this call; make the call again without it',
  });
}
