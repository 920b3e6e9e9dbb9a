import type { Config } from '#libs/platform/config';
import { literalRefusal } from '#libs/platform/egress';
import { Problem } from './problem.js';

/** An early answer for the admin. Each connection is checked again, and host names only then. */
export function requireAllowedAddress(url: string, { egressAllow }: Config): void {
  const refusal = literalRefusal(new URL(url).hostname, egressAllow);
  if (refusal) throw new Problem('address_not_allowed', `${refusal.message}.`);
}
