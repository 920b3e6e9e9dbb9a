import { addressOf, foldName } from '#libs/auth/identity';
import { addressesOfUser, SCIM_LIMITS } from '#libs/auth/logins';
import { describeSize } from '#libs/base/units';
import type { ScimUser } from '#libs/database';
import { ScimError } from './protocol/error.js';
import { identifierOf, requiredName, type Resource } from './protocol/values.js';

interface Email {
  readonly value?: string;
  readonly type?: string;
  readonly primary?: boolean;
}

/** Not a private or secondary one: people can often set those themselves, to anyone's address. */
function workAddressOf(emails: readonly Email[] = []): string | null {
  const atWork = emails.filter(({ type }) => type?.toLowerCase() === 'work');
  const choice = atWork.length > 0 ? atWork : emails.filter((one) => one.primary || !one.type);
  const address = addressOf((choice.find(({ primary }) => primary) ?? choice[0])?.value);
  return address === undefined ? null : foldName(address);
}

type Columns = Omit<ScimUser, 'tenantId' | 'id' | 'createdAt' | 'ordinal'>;

/** What is stored for a user who has these attributes. Leaving out `active` activates nobody. */
export function userColumns(resource: Resource, before?: ScimUser): Columns {
  const userName = requiredName(resource, 'userName');
  const active = (resource.active as boolean | undefined) ?? before?.active ?? true;
  const attributes = { ...resource, userName, active };
  if (Buffer.byteLength(JSON.stringify(attributes)) > SCIM_LIMITS.userBytes)
    throw new ScimError(
      'invalidValue',
      `A user's attributes can take at most ${describeSize(SCIM_LIMITS.userBytes)}.`,
    );
  const nameKey = foldName(userName);
  const email = workAddressOf(resource.emails as Email[] | undefined);
  const known = before ? [...before.formerAddresses, ...addressesOfUser(before)] : [];
  return {
    updatedAt: new Date(),
    nameKey,
    externalId: identifierOf(resource, 'externalId'),
    email,
    formerAddresses: known
      .filter((address) => address !== nameKey && address !== email)
      .slice(-SCIM_LIMITS.formerAddresses),
    active,
    attributes,
  };
}
