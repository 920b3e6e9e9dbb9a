import { TOKEN_FAULTS, type TokenFault } from '#libs/contracts/codes';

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
  ) {
    super(TOKEN_FAULTS[code].label);
  }
}
