import type { Mismatch } from '#libs/auth/identity';
import type { ProblemCode } from '#libs/contracts/codes';
import type { Signature } from '#libs/contracts/events';

/** The message is for the person who tried. What was expected is for the audit log alone. */
export class LoginRefused extends Error {
  constructor(
    readonly code: Exclude<ProblemCode & `login_${string}`, 'login_required'>,
    message: string,
    readonly mismatch?: Mismatch,
    /** Who tried, if the provider has vouched for them. */
    readonly by?: Signature,
  ) {
    super(message);
  }
}

/** The provider has said neither yes nor no. */
export class ProviderDown extends Error {
  /** One that it gave before it failed, and without which the login would be lost. */
  refreshToken: string | undefined;
}

export class ClientRefused extends ProviderDown {
  constructor() {
    super("it does not accept Gatehouse's client id and secret");
  }
}
