import { linkOf, NotLinked, TokenUnavailable } from '#libs/upstreams/accounts';
import { isPersonId } from '#libs/auth/identity';
import { addressesOf } from '#libs/auth/logins';
import { authOf } from '#libs/upstreams/servers';
import type { Call } from '../request.js';
import type { Refusal } from '../refusal.js';
import { holderOf } from '../upstream/account.js';
import type { Outcome } from '../step.js';
import type { RegisteredServer } from '../tenants/snapshot.js';

/** A server with personal accounts takes only callers who have one. Nobody is asked to approve the others. */
export function linked(call: Call): Promise<Outcome | undefined> | undefined {
  const { services, tenant, host, session } = call;
  const auth = host && authOf(host.target);
  if (!host || auth?.settings.type !== 'personal') return undefined;
  return services.accounts.tokenFor(tenant, { ...host, auth }, holderOf(call)).then(
    ({ accountId }) => void session.upstreams.keepOnlyFor(host.name, accountId),
    (error: unknown) => {
      const refusal = accountRefusal(call, host, error);
      if (!refusal) throw error;
      return { decision: 'deny', ...refusal };
    },
  );
}

/** Nothing for an error that is not about the caller's token. */
export function accountRefusal(
  { services, tenant, caller }: Pick<Call, 'services' | 'tenant' | 'caller'>,
  { name }: RegisteredServer,
  error: unknown,
): Refusal | undefined {
  if (error instanceof TokenUnavailable)
    return {
      code: 'account_unavailable',
      reason: `no token can be had for the server ${name}, as ${error.message}`,
    };
  if (!(error instanceof NotLinked)) return undefined;

  const link = linkOf(addressesOf(services.config, tenant.slug), name, caller.id);
  const who = isPersonId(caller.id) ? 'the user' : "this agent's owner (an admin can give it one)";
  const advice = tenant.loginProvider
    ? `Ask ${who} to open ${link} and link one, then try again`
    : 'Linking one needs company login, which an owner has yet to set up';
  return {
    code: 'account_not_linked',
    reason: `the server ${name} needs the caller's own account, and ${error.message}. ${advice}`,
    link,
  };
}
