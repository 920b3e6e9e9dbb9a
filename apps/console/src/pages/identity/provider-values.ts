import type { Body } from '#libs/api-client';
import { recordOf } from '../../ui/records.js';
import { entriesOf, type Entry } from '../../ui/entries.js';
import type { Provider } from './provider.js';

export type Rights = Provider['groups'][string];

type Maps = 'groups' | 'parameters' | 'requiredClaims';
type Derived = 'hasSecret' | 'redirectUri' | 'loginUrl' | 'updatedAt';

/** A save replaces all the settings, so the form carries them all. */
export interface ProviderValues extends Omit<Provider, Maps | Derived> {
  clientSecret: string;
  dropSecret: boolean;
  groups: Entry<Rights>[];
  parameters: Entry<string>[];
  requiredClaims: Entry<string>[];
}

export const valuesOf = (provider: Provider | null): ProviderValues => ({
  issuer: provider?.issuer ?? '',
  clientId: provider?.clientId ?? '',
  clientSecret: '',
  dropSecret: false,
  groups: entriesOf(provider?.groups),
  defaultRoles: provider?.defaultRoles ?? [],
  scopes: provider?.scopes ?? [],
  groupsClaim: provider?.groupsClaim ?? 'groups',
  parameters: entriesOf(provider?.parameters),
  requiredClaims: entriesOf(provider?.requiredClaims),
  recheckEvery: provider?.recheckEvery ?? '15m',
  trustEmail: provider?.trustEmail ?? false,
  requireDpop: provider?.requireDpop ?? false,
});

export const bodyOf = ({ dropSecret, ...values }: ProviderValues): Body<'PUT /login-provider'> => ({
  ...values,
  issuer: values.issuer.trim(),
  clientSecret: dropSecret ? null : values.clientSecret.trim() || undefined,
  scopes: values.scopes.length > 0 ? values.scopes : undefined,
  groups: recordOf(values.groups),
  parameters: recordOf(values.parameters),
  requiredClaims: recordOf(values.requiredClaims),
});
