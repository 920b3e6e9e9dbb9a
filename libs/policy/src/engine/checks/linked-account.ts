import { objecting, PASS, type Check } from '../check.js';

/** A server with personal accounts takes only callers who have one. Nobody is asked to approve the others. */
export const linkedAccount: Check<true> = {
  id: 'account',
  appliesTo: ['call'],
  codes: ['account_not_linked', 'account_unavailable'],
  isTemporary: true,
  prepare: ({ host }) => host?.hasPersonalAccounts || undefined,
  needs: () => [{ kind: 'account' }],
  judge: (_prepared, { accountRefusal }) => (accountRefusal ? objecting(accountRefusal) : PASS),
};
