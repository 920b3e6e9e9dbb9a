import {
  keepPreviousData,
  useInfiniteQuery,
  useMutation,
  useQuery,
  type InfiniteData,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import type { Answer, Arguments, Client, Input, Item, ListRoute, Route } from '#libs/api-client';
import { queryClient } from './query-client.js';
import { clientOf, useVisit } from './visit.js';

export interface Options<Data> {
  /** Milliseconds between readings. A function may stop them by answering false. */
  readonly poll?: number | ((data: Data | undefined) => number | false);
  readonly enabled?: boolean;
  /** Shows the last answer while the next one loads. */
  readonly keepPrevious?: boolean;
  /** Milliseconds for which another page, or a return to the tab, makes do with the last answer. */
  readonly goodFor?: number;
}

const PAGE_SIZE = 50;

/** Nothing is asked that the visitor would be refused. */
export function useQueryOptions<Data>(
  kind: 'one' | 'all' | 'pages',
  route: Route,
  input: unknown,
  { poll, enabled = true, keepPrevious, goodFor }: Options<Data> = {},
): {
  queryKey: unknown[];
  enabled: boolean;
  placeholderData?: typeof keepPreviousData;
  staleTime?: number;
  gcTime?: number;
  refetchInterval: (query: { state: { data: unknown } }) => number | false;
} {
  const { tenant, member, may, ended } = useVisit();
  return {
    queryKey: [tenant.slug, member?.id, kind, route, input],
    enabled: enabled && may(route) && !ended,
    staleTime: goodFor,
    ...(keepPrevious && { placeholderData: keepPreviousData }),
    // Its key holds what was typed: a whole draft at each pause, or arguments with a secret.
    ...(route.startsWith('POST') && { gcTime: 0 }),
    refetchInterval: ({ state: { data } }) => {
      const ms = typeof poll === 'function' ? poll(data as Data | undefined) : (poll ?? false);
      // A reading asks again for every page that is shown.
      const requests = kind === 'pages' && data ? (data as InfiniteData<unknown>).pages.length : 1;
      return ms && ms * requests;
    },
  };
}

const withInput = <R extends Route>(input: object): Arguments<R> => [input] as Arguments<R>;

/** One answer, of any route that changes nothing. */
export function useAnswer<R extends Route>(
  route: R,
  input: Input<R>,
  options: Options<Answer<R>> = {},
): UseQueryResult<Answer<R>> {
  const { client } = useVisit();
  return useQuery({
    ...(useQueryOptions('one', route, input, options) as { queryKey: unknown[] }),
    queryFn: ({ signal }) => client.call(route, ...withInput<R>({ ...input, signal })),
  });
}

/** A whole list, for lists that are short by nature. */
export function useAll<R extends ListRoute>(
  route: R,
  input: Input<R>,
  options: Options<Item<R>[]> = {},
): UseQueryResult<Item<R>[]> {
  const { client } = useVisit();
  return useQuery({
    ...useQueryOptions('all', route, input, options),
    queryFn: ({ signal }) => client.all(route, ...withInput<R>({ ...input, signal })),
  });
}

interface Page<Row> {
  readonly items: Row[];
  readonly nextCursor: string | null;
}

const rowsOf = <Row>({ pages }: InfiniteData<Page<Row>>): Row[] =>
  pages.flatMap(({ items }) => items);

/** A list that grows a page at a time. */
export function usePages<R extends ListRoute>(
  route: R,
  input: Input<R>,
  options: Options<InfiniteData<Page<Item<R>>>> = {},
): UseInfiniteQueryResult<Item<R>[]> {
  const { client } = useVisit();
  return useInfiniteQuery({
    ...useQueryOptions('pages', route, input, options),
    initialPageParam: undefined as string | undefined,
    queryFn: ({ signal, pageParam: cursor }) =>
      client.call(
        route,
        ...withInput<R>({ limit: PAGE_SIZE, ...input, cursor, signal }),
      ) as Promise<Page<Item<R>>>,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: rowsOf<Item<R>>,
  });
}

export function useInstallation(): UseQueryResult<Answer<'GET /v1/installation'>> {
  return useQuery({
    queryKey: ['/installation'],
    queryFn: () => clientOf().call('GET /v1/installation'),
    staleTime: 60_000,
  });
}

/** Work that may change something. Afterwards, what is on the screen is read again. */
export function useChange<Result, Given = void>(
  work: (client: Client, given: Given) => Promise<Result>,
): UseMutationResult<Result, Error, Given> {
  const { client, tenant } = useVisit();
  return useMutation({
    mutationFn: (given: Given) => work(client, given),
    onSettled: () => void queryClient.invalidateQueries({ queryKey: [tenant.slug] }),
    // A result may hold a key that is shown once.
    gcTime: 0,
  });
}
