import { ArrayContains } from 'typeorm';
import { lockTenant, LoginProvider, Offboarded, Person } from '#libs/database';
import { personId } from '#libs/auth/identity';
import type { KeyedTransaction } from '#libs/keyring';
import type { Answer } from './company-provider.js';
import { LoginRefused } from './faults.js';
import { identityOf } from './identity.js';
import { syncMember } from './membership.js';
import type { LoginTenant } from './login-tenant.js';

/** Brings what is known of a person up to date, or throws if they may not come in. */
export async function admit(
  tx: KeyedTransaction,
  tenant: LoginTenant,
  { claims }: Answer,
): Promise<Person> {
  const { manager, tenantId } = tx;
  // In one order with the tenant's changes, so that no login slips past an offboarding or a new provider.
  await lockTenant(tx);
  const provider = await manager.findOneBy(LoginProvider, { tenantId });
  if (!provider || provider.issuer !== tenant.loginProvider?.issuer)
    throw new LoginRefused('login_not_set_up', 'The provider was changed. Sign in again.');

  const identity = identityOf(claims, provider.settings);
  const id = personId(tenantId, provider.issuer, identity.subject);
  const hasLeft = await manager.existsBy(Offboarded, [
    { tenantId, personIds: ArrayContains([id]) },
    { tenantId, email: identity.email ?? '' },
  ]);
  if (hasLeft) throw new LoginRefused('login_offboarded', 'This account has been offboarded.');

  const seenAt = new Date();
  const createdAt = (await manager.findOneBy(Person, { tenantId, id }))?.createdAt ?? seenAt;
  const person: Person = { tenantId, id, createdAt, issuer: provider.issuer, ...identity, seenAt };
  await manager.upsert(Person, person, ['tenantId', 'id']);
  await syncMember(tx, person, provider.settings);
  return person;
}
