import type { Body } from '#libs/api-client';
import { blankEntries, type Entry } from '../../ui/entries.js';
import { recordOf } from '../../ui/records.js';
import type { Server } from './server.js';

type Auth = NonNullable<Body<'POST /servers'>['auth']>;

export interface AuthValues {
  type: Auth['type'] | '';
  clientId: string;
  clientSecret: string;
  clientAuthentication: NonNullable<Auth['clientAuthentication']> | '';
  scopes: string;
  issuer: string;
  authorizationEndpoint: string;
  tokenEndpoint: string;
  revocationEndpoint: string;
  audience: string;
  resource: string;
  noResource: boolean;
  parameters: Entry<string>[];
}

/** Endpoints and the resource start empty: the API does not say whether they were given or discovered. */
export const authValuesOf = (auth: Server['auth']): AuthValues => ({
  type: auth?.type ?? '',
  clientId: auth?.clientId ?? '',
  clientSecret: '',
  clientAuthentication: '',
  scopes: auth?.scopes.join(' ') ?? '',
  issuer: auth?.issuer ?? '',
  authorizationEndpoint: '',
  tokenEndpoint: '',
  revocationEndpoint: '',
  audience: auth?.audience ?? '',
  resource: '',
  noResource: auth !== undefined && auth.resource === undefined,
  parameters: blankEntries(auth?.parameterNames),
});

const given = (text: string): string | undefined => text.trim() || undefined;

export function authOf(values: AuthValues): Auth | null {
  if (!values.type) return null;
  return {
    type: values.type,
    clientId: given(values.clientId),
    clientSecret: given(values.clientSecret),
    clientAuthentication: values.clientAuthentication || undefined,
    scopes: given(values.scopes)?.split(/\s+/),
    issuer: given(values.issuer),
    authorizationEndpoint: given(values.authorizationEndpoint),
    tokenEndpoint: given(values.tokenEndpoint),
    revocationEndpoint: given(values.revocationEndpoint),
    audience: given(values.audience),
    resource: values.noResource ? null : given(values.resource),
    parameters: values.parameters.length > 0 ? recordOf(values.parameters) : undefined,
  };
}
