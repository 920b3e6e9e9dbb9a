import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Answer } from '#libs/api-client';
import { useQueryOptions } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';

export type Provider = Answer<'GET /login-provider'>;

/** Null if company login is not set up. It asks that first, since the API would answer 404. */
export function useProvider(): UseQueryResult<Provider | null> {
  const { client } = useVisit();
  return useQuery({
    ...useQueryOptions('one', 'GET /login-provider', 'or null'),
    queryFn: async ({ signal }) =>
      (await client.call('GET /visit', { signal })).companyLogin
        ? client.call('GET /login-provider', { signal })
        : null,
  });
}
