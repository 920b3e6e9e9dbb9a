import { objecting, type Check } from '../check.js';
import { fullWindowOf, wholeSeconds, type RateWindow } from '../state.js';

interface Prepared {
  readonly windows: readonly (RateWindow & { readonly rule: string })[];
  readonly observed: boolean;
}

/** The limits on one caller's use of one tool. A call that continues another was counted with that. */
export const rateLimit: Check<Prepared> = {
  id: 'limit',
  appliesTo: ['call'],
  codes: ['rate_limited'],
  isTemporary: true,
  prepare({ policy, call: { caller, tool }, continues }) {
    if (continues) return undefined;
    const key = `${tool.kind ?? 'tool'}/${caller.id}/${tool.server}/${tool.name}`;
    const windows = policy.limitsOf(tool).map(({ rule, rate }) => ({ key, rule, rate }));
    return { windows, observed: policy.observes };
  },
  needs: ({ windows }) => [{ kind: 'windows', windows }],
  judge({ windows, observed }, state, { input }) {
    if (!state.fullWindows) return undefined;
    const full = fullWindowOf(windows, state);
    if (!full) return { effects: [{ kind: 'count', windows }] };

    const { rule, rate } = full.window;
    const retryAfterSeconds = wholeSeconds(full.retryAfterMs);
    return objecting({
      code: 'rate_limited',
      reason: `it is over the limit of ${rate.text} calls of this ${input.call.tool.kind ?? 'tool'} (${rule}); try again in ${retryAfterSeconds} s`,
      rule,
      rate: rate.text,
      retryAfterSeconds,
      observed,
    });
  },
};
