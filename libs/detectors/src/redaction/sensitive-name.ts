import { wordsOf } from '../words.js';

const ALONE =
  /(?:^| )(?:pass(?:word|wd|phrase|code)s?|pwd|secrets?|credentials?|authorization|cookies?|bearer|jwt|otp|totp|cvv|cvc|ssn|signature)(?: |$)/;
const LAST = /(?:^| )(?:pass|pin|auth|sig|dsn|token|connection string|card number|credit card)$/;
const KIND_OF_KEY =
  /(?:api|access|private|secret|signing|encryption|master|license|session|auth|subscription) ?keys?(?: |$)/;
const RUN_TOGETHER = /(?:password|passwd|secret|(?:api|access|auth|refresh|session)token)$/;
const POSITION_IN_A_LIST = /(?:page|next|continuation|pagination|progress|sync) token$/;

/** Whether a field, header or variable of this name is likely to hold a secret. */
export function isSensitiveName(name: string): boolean {
  const words = wordsOf(name);
  if (POSITION_IN_A_LIST.test(words)) return false;
  return (
    ALONE.test(words) || LAST.test(words) || KIND_OF_KEY.test(words) || RUN_TOGETHER.test(words)
  );
}
