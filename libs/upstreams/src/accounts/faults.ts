/** The holder has no account at the server, or the provider has ended its grant. */
export class NotLinked extends Error {}

/** No token can be had just now. The message is safe to show: it repeats nothing but an error code. */
export class TokenUnavailable extends Error {
  constructor(
    message: string,
    /** The provider's OAuth error code, if it gave one. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** A server's `auth` cannot be completed. The message is for the admin. */
export class SetUpFailed extends Error {}
