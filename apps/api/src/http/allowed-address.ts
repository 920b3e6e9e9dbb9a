import type { Config } from '#libs/platform/config';
import { literalRefusal, NOT_PUBLIC } from '#libs/platform/egress';
import { Problem } from './problem.js';

/** An early answer for the admin. Each connection is checked again, and host names only then. */
export function requireAllowedAddress(url: string, { egressAllow }: Config): void {
  const refusal = literalRefusal(new URL(url).hostname, egressAllow);
  if (refusal) throw new Problem('address_not_allowed', `${refusal.message}.`);
}

/** What to add when a server's address is refused, as a tenant cannot set the operator's variable. */
export const connectorAdvice = (reason: string | undefined): string =>
  reason === NOT_PUBLIC
    ? ' Reach the server through a connector on its network, or ask the operator to allow the address.'
    : '';
