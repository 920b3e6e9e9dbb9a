/** Approvals */
export const APPROVAL_LIMITS = {
  /** Approvals of one caller that are pending or approved. The next call that needs one is `rate_limited`. */
  openPerCaller: 20,
  /** The arguments of a call that needs approval. A larger call is `argument_not_allowed`. */
  argumentBytes: 2 ** 20,
} as const;
