import { TOKEN_FAULTS, type TokenFault } from '#libs/contracts/codes';
import type { Signature } from '#libs/contracts/events';

/** For the logs, and never for the sender. */
export interface Mismatch {
  readonly claim?: string;
  readonly expected: readonly string[];
  readonly received: string;
}

export class TokenRefused extends Error {
  constructor(
    readonly code: TokenFault,
    readonly mismatch?: Mismatch,
    /** Whose token it is, if its signature holds. */
    readonly by?: Signature,
  ) {
    super(TOKEN_FAULTS[code].label);
  }
}
