/** The longest `sub` or `jti`. */
export const TOKEN_ID_LENGTH = 1024;

/** The label is all that the token's sender is told. */
const fault = (label: string, meaning: string) => ({ status: 401, label, meaning }) as const;

/** Why a token was refused. The API answers `unauthenticated`, with the label in its detail. */
export const TOKEN_FAULTS = {
  token_malformed: fault(
    'the token is not a signed JWT',
    'It is not a signed JWT, or it has a `crit` header.',
  ),
  token_issuer_unknown: fault("the token's issuer is not trusted", 'No entry has its `iss`.'),
  token_audience_mismatch: fault(
    'the token is meant for another audience',
    'No entry for its issuer fits its `aud`.',
  ),
  token_algorithm_not_allowed: fault(
    "the token's algorithm is not allowed",
    'Its `alg` is not in `algorithms`. `none` never is.',
  ),
  token_key_unknown: fault(
    "the token's signing key is not known",
    'No single key fits its `kid` and `alg`.',
  ),
  token_signature_invalid: fault("the token's signature is not valid", 'The signature is wrong.'),
  token_claim_missing: fault(
    `the token needs a valid sub, iat and exp, and a jti if it is single-use; sub and jti may have ${TOKEN_ID_LENGTH} characters`,
    'A required claim is missing, or a claim has the wrong type.',
  ),
  token_roles_left_out: fault(
    "the token's issuer left out the groups that give its roles, as Entra ID does past 200 groups",
    'It names its `rolesClaim` in `_claim_names`, or has `hasgroups` in place of `groups`.',
  ),
  token_expired: fault('the token has expired', '`exp` has passed.'),
  token_not_yet_valid: fault('the token is not valid yet', '`nbf` or `iat` is in the future.'),
  token_lifetime_too_long: fault(
    'a single-use token may last 24 hours at most',
    'It is single-use, and lasts longer than the limit.',
  ),
  token_replayed: fault('the token was already used', 'Its `jti` was used.'),
  token_predates_record: fault(
    'the token is older than the record of used tokens; get a new one',
    'It is single-use, and older than the record of used ids.',
  ),
  token_revoked: fault(
    'the token was revoked',
    'It, its login or its key was revoked, or its person offboarded.',
  ),
  token_proof_required: fault(
    'it needs a token that is bound to a key, sent as Authorization: DPoP, with a proof',
    'It is bound to a key, or must be, and came without a DPoP proof.',
  ),
  token_proof_invalid: fault(
    'the DPoP proof is not valid for this token, request and time',
    'The proof is not for this token, method, URL or time.',
  ),
  token_proof_replayed: fault(
    'the DPoP proof was already used, or is older than the record of used ones',
    'The proof was used.',
  ),
  token_not_a_member: fault(
    'the token has no verified email address of a member',
    'In the API: it has no verified address of a member.',
  ),
};

export type TokenFault = keyof typeof TOKEN_FAULTS;
