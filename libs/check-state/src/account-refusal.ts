import { isPersonId } from '#libs/auth/identity';
import { addressesOf } from '#libs/auth/logins';
import type { Config } from '#libs/platform/config';
import type { Refusal } from '#libs/policy/engine';
import { linkOf, NotLinked, TokenUnavailable } from '#libs/upstreams/accounts';

interface AccountUse {
  readonly config: Config;
  readonly tenant: { readonly slug: string; readonly loginProvider: object | null };
  readonly callerId: string;
  readonly server: string;
}

/** Nothing for an error that is not about the caller's token. */
export function accountRefusal(
  { config, tenant, callerId, server }: AccountUse,
  error: unknown,
): Refusal | undefined {
  if (error instanceof TokenUnavailable)
    return {
      code: 'account_unavailable',
      reason: `no token can be had for the server ${server}, as ${error.message}`,
    };
  if (!(error instanceof NotLinked)) return undefined;

  const link = linkOf(addressesOf(config, tenant.slug), server, callerId);
  const who = isPersonId(callerId) ? 'the user' : "this agent's owner (an admin can give it one)";
  const advice = tenant.loginProvider
    ? `Ask ${who} to open ${link} and link one, then try again`
    : 'Linking one needs company login, which an owner has yet to set up';
  return {
    code: 'account_not_linked',
    reason: `the server ${server} needs the caller's own account, and ${error.message}. ${advice}`,
    link,
  };
}
