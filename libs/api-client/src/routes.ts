import type { paths } from './generated/paths.js';

type Method = 'get' | 'post' | 'put' | 'patch' | 'delete';
type Short<Path> = Path extends `/v1/tenants/{slug}${infer Rest}`
  ? Rest extends ''
    ? '/'
    : Rest
  : Path & string;

type Listed = {
  [Path in keyof paths]: {
    [M in Method]: paths[Path][M] extends { responses: unknown }
      ? { route: `${Uppercase<M>} ${Short<Path>}`; operation: paths[Path][M] }
      : never;
  }[Method];
}[keyof paths];

type Operations = { [Entry in Listed as Entry['route']]: Entry['operation'] };

/** A method and a path of the OpenAPI document. A tenant's routes go without `/v1/tenants/{slug}`. */
export type Route = keyof Operations;

type Part<R extends Route, Place extends 'path' | 'query'> = [
  NonNullable<Operations[R]['parameters'][Place]>,
] extends [never]
  ? unknown
  : Omit<NonNullable<Operations[R]['parameters'][Place]>, Place extends 'path' ? 'slug' : never>;

export type Body<R extends Route> = [NonNullable<Operations[R]['requestBody']>] extends [never]
  ? never
  : NonNullable<Operations[R]['requestBody']> extends { content: infer Content }
    ? Content[keyof Content]
    : never;

/** The path's and the query's parameters by name, and the body as `body`. A string is sent as it is. */
export type Input<R extends Route> = Part<R, 'path'> &
  Part<R, 'query'> & {
    body?: Body<R> | string;
    headers?: Record<string, string>;
    signal?: AbortSignal;
  };

type Success<Responses> = Responses[keyof Responses & (200 | 201 | 202 | 204)];

export type Answer<R extends Route> =
  Success<Operations[R]['responses']> extends { content: { 'application/json': infer Value } }
    ? Value
    : undefined;

export type ListRoute = {
  [R in Route]: Answer<R> extends { items: unknown[]; nextCursor: string | null } ? R : never;
}[Route];

export type Item<R extends Route> = Answer<R> extends { items: (infer One)[] } ? One : never;

/** The input, which may be left out if nothing in it is required. */
export type Arguments<R extends Route> = object extends Input<R> ? [Input<R>?] : [Input<R>];
