import * as client from 'openid-client';
import { clip, isObject, type JsonObject } from '#libs/base/json';
import { describeError } from '#libs/platform/log';
import { ClientRefused, LoginRefused, ProviderDown } from './faults.js';

/** The library's reason may be several causes down. */
export function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootOf(error.cause) : error;
}

/** An error of the OIDC library as a `LoginRefused` or a `ProviderDown`. */
export function explain(error: unknown, received?: URLSearchParams): Error {
  const root = rootOf(error);
  if (root instanceof ProviderDown || root instanceof LoginRefused) return root;
  if (
    error instanceof client.WWWAuthenticateChallengeError ||
    (error instanceof client.ResponseBodyError && error.error === 'invalid_client')
  )
    return new ClientRefused();
  if (
    error instanceof client.AuthorizationResponseError ||
    error instanceof client.ResponseBodyError
  ) {
    const said = [error.error, error.error_description].filter(Boolean).join(': ');
    return new LoginRefused('login_denied_by_provider', `The provider refused: ${clip(said, 500)}`);
  }

  const {
    expected,
    claims,
    claim = 'iss',
  } = root instanceof Error && isObject(root.cause) ? root.cause : ({} as JsonObject);
  const value = isObject(claims) ? claims[String(claim)] : received?.get('iss');
  const mismatch =
    typeof expected === 'string'
      ? { claim: String(claim), expected: [expected], received: clip(String(value), 500) }
      : undefined;
  return new LoginRefused(
    'login_answer_invalid',
    `The provider's answer is not valid: ${describeError(root)}.`,
    mismatch,
  );
}
