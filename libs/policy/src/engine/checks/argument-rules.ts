import { stateless } from '../check.js';

/** The policy's `require` rules. */
export const argumentRules = stateless({
  id: 'require',
  appliesTo: ['call'],
  codes: ['argument_not_allowed'],
  prepare: ({ policy, call }) => ({
    objections: policy
      .checkArguments(call)
      .map((broken) => ({ code: 'argument_not_allowed', ...broken })),
  }),
});
