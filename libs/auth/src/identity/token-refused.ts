import { TOKEN_LIMITS } from './limits.js';

/** Every cause for refusing a token, with all that its sender is told. */
const TOKEN_FAULTS = {
  token_malformed: 'the token is not a signed JWT',
  token_issuer_unknown: "the token's issuer is not trusted",
  token_audience_mismatch: 'the token is meant for another audience',
  token_algorithm_not_allowed: "the token's algorithm is not allowed",
  token_key_unknown: "the token's signing key is not known",
  token_signature_invalid: "the token's signature is not valid",
  token_claim_missing: `the token needs a valid sub, iat and exp, and a jti if it is single-use; sub and jti may have ${TOKEN_LIMITS.identifierLength} characters`,
  token_expired: 'the token has expired',
  token_not_yet_valid: 'the token is not valid yet',
  token_lifetime_too_long: 'a single-use token may last 24 hours at most',
  token_replayed: 'the token was already used',
  token_predates_record: 'the token is older than the record of used tokens; get a new one',
  token_revoked: 'the token was revoked',
  token_proof_required:
    'it needs a token that is bound to a key, sent as Authorization: DPoP, with a proof',
  token_proof_invalid: 'the DPoP proof is not valid for this token, request and time',
  token_proof_replayed: 'the DPoP proof was already used, or is older than the record of used ones',
  token_not_a_member: 'the token has no verified email address of a member',
} as const;

export type TokenFault = keyof typeof TOKEN_FAULTS;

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
    super(TOKEN_FAULTS[code]);
  }
}
