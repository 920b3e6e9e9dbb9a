import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError } from '#libs/api-client';

/** A tenant's keys start with its slug. The others start with a slash, which no slug has. */
export const VISIT = '/visit';

/** A sign-in may have ended, or another tab may have replaced it. */
function recheckVisit(error: Error): void {
  if (error instanceof ApiError && (error.status === 401 || error.status === 403))
    void queryClient.invalidateQueries({ queryKey: [VISIT] });
}

/** The library's own merging of two answers loses a field named `__proto__`, which a call's arguments may have. */
const keepIfSame = (last: unknown, next: unknown): unknown =>
  JSON.stringify(last) === JSON.stringify(next) ? last : next;

export const queryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => queryKey[0] !== VISIT && recheckVisit(error),
  }),
  mutationCache: new MutationCache({ onError: recheckVisit }),
  // The browser's idea of being offline says nothing about a Gatehouse on this machine.
  defaultOptions: {
    queries: { retry: false, structuralSharing: keepIfSame, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});
