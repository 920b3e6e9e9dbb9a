import type { LoginProvider } from '#libs/database';
import type { Keyring } from '#libs/keyring';

/** What signing in needs to know of a tenant, as of one of its versions. */
export interface LoginTenant {
  readonly id: string;
  readonly slug: string;
  readonly keyring: Keyring;
  readonly loginProvider: LoginProvider | null;
}
