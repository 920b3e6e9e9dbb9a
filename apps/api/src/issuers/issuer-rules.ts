import { Issuer, LoginProvider, type TenantTransaction } from '#libs/database';
import { KEY_ALGORITHMS, SECRET_ALGORITHMS } from '#libs/auth/identity';
import type { Actor } from '../access/actor.js';
import { invalidField, Problem } from '../http/problem.js';

/** Whoever chooses the keys of such an issuer can sign in as any member. */
export function requireOwnerForApiAccess(apiAccess: boolean, actor: Actor): void {
  if (apiAccess && actor.role !== 'owner') {
    throw new Problem(
      'forbidden',
      'Only an owner can add, change or remove an issuer with apiAccess.',
    );
  }
}

/**
 * Call it after a change to either. An entry with the name of the company's provider speaks for the
 * people who sign in there, and so for their linked accounts: no admin may choose its keys.
 */
export async function requireProvidersOwnKeys({
  manager,
  tenantId,
}: TenantTransaction): Promise<void> {
  const provider = await manager.findOneBy(LoginProvider, { tenantId });
  if (!provider) return;
  const { jwks_uri: keys } = JSON.parse(provider.metadata) as { jwks_uri: string };
  const namesakes = await manager.findBy(Issuer, { tenantId, issuer: provider.issuer });
  if (namesakes.some(({ jwksUrl, markedBy }) => !markedBy && jwksUrl !== new URL(keys).href))
    throw new Problem(
      'conflict',
      `${provider.issuer} cannot be both the company's provider and a trusted issuer with other keys than ${keys}.`,
    );
}

/** passport-jwt cannot verify Edwards signatures. */
function possibleAlgorithms(hasSecret: boolean, apiAccess: boolean): string[] {
  if (hasSecret) return [...SECRET_ALGORITHMS];
  return KEY_ALGORITHMS.filter((name) => !(apiAccess && name.startsWith('Ed')));
}

export function algorithmsFor(
  chosen: readonly string[] | undefined,
  hasSecret: boolean,
  apiAccess: boolean,
): string[] {
  const possible = possibleAlgorithms(hasSecret, apiAccess);
  if (!chosen) return hasSecret ? ['HS256'] : possible;
  if (chosen.every((name) => possible.includes(name))) return [...new Set(chosen)];
  throw invalidField('algorithms', `must be among ${possible.join(', ')} for this issuer`);
}

/** The API's audience belongs to the issuers with `apiAccess`, and they have no other. */
export function checkPurpose(
  { audience, replay }: Pick<Issuer, 'audience' | 'replay'>,
  apiAccess: boolean,
  apiUrl: string,
): void {
  if (apiAccess && audience !== apiUrl)
    throw invalidField('audience', `must be ${apiUrl} for an issuer with apiAccess`);
  if (!apiAccess && audience === apiUrl)
    throw invalidField(
      'audience',
      "is the API's own, which only an issuer with apiAccess may have",
    );
  if (apiAccess && replay !== 'bearer')
    throw invalidField('replay', 'must be bearer for an issuer with apiAccess');
}
