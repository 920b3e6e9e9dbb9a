import type { Body, Item } from '#libs/api-client';
import { recordOf } from '../../ui/records.js';
import { entriesOf, type Entry } from '../../ui/entries.js';

export type Issuer = Item<'GET /issuers'>;
type Changes = Body<'PATCH /issuers/{id}'>;

export interface IssuerValues extends Pick<
  Issuer,
  'issuer' | 'audience' | 'rolesClaim' | 'replay' | 'algorithms' | 'apiAccess'
> {
  keySource: Issuer['keySource'] | 'kept';
  discoveryUrl: string;
  jwks: string;
  secret: string;
  mapsRoles: boolean;
  roleMap: Entry<string | string[]>[];
}

export const KEY_SOURCES: Readonly<Record<Issuer['keySource'], string>> = {
  discovery: 'Discovery',
  jwks: 'A key set',
  secret: 'A shared secret',
};

export const REPLAY_MODES: Readonly<Record<Issuer['replay'], string>> = {
  bearer: 'Bearer',
  dpop: 'Bound to a key (DPoP)',
  'single-use': 'Single use',
};

export const jwksText = (jwks?: Issuer['jwks']): string =>
  jwks && typeof jwks === 'object' ? JSON.stringify(jwks, null, 2) : (jwks ?? '');

export const valuesOf = (issuer?: Issuer): IssuerValues => ({
  issuer: issuer?.issuer ?? '',
  audience: issuer?.audience ?? '',
  apiAccess: issuer?.apiAccess ?? false,
  rolesClaim: issuer?.rolesClaim ?? 'roles',
  replay: issuer?.replay ?? 'bearer',
  algorithms: issuer?.algorithms ?? [],
  keySource: issuer ? 'kept' : 'discovery',
  discoveryUrl: issuer?.discoveryUrl ?? '',
  jwks: jwksText(issuer?.jwks),
  secret: '',
  mapsRoles: Boolean(issuer?.roleMap),
  roleMap: entriesOf(issuer?.roleMap ?? {}),
});

function keySetOf(text: string): Changes['jwks'] {
  if (!text.startsWith('{')) return text;
  try {
    return JSON.parse(text) as Changes['jwks'];
  } catch {
    throw new Error('The key set is not valid JSON.');
  }
}

function keysOf({ keySource, discoveryUrl, jwks, secret }: IssuerValues): Changes {
  if (keySource === 'discovery') return { discoveryUrl: discoveryUrl.trim() || undefined };
  if (keySource === 'jwks') return { jwks: keySetOf(jwks.trim()) };
  return keySource === 'secret' ? { secret } : {};
}

export function changesOf(values: IssuerValues, before?: Issuer): Changes & { audience: string } {
  const { audience, rolesClaim, replay, algorithms, mapsRoles, roleMap } = values;
  // Left out, the API keeps them, or picks those that fit a new kind of key.
  const isChosen = algorithms.length > 0 && algorithms.join() !== before?.algorithms.join();
  return {
    audience: audience.trim(),
    rolesClaim,
    replay,
    roleMap: mapsRoles ? recordOf(roleMap) : null,
    ...(isChosen && { algorithms: algorithms as Changes['algorithms'] }),
    ...keysOf(values),
  };
}
