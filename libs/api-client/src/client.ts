import { ApiError } from './api-error.js';
import type { Answer, Arguments, Input, Item, ListRoute, Route } from './routes.js';

export interface Connection {
  readonly apiUrl: string;
  readonly slug?: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Gives the `fetch` to use, in place of the global one. */
  readonly loadFetch?: () => Promise<typeof fetch>;
}

type LooseInput = Record<string, string | number | boolean | undefined> &
  Pick<Input<'GET /'>, 'headers' | 'signal'> & { body?: unknown };

/** The public API, typed by its OpenAPI document. It runs in Node and in a browser. */
export class Client {
  constructor(readonly connection: Connection) {}

  async call<R extends Route>(route: R, ...input: Arguments<R>): Promise<Answer<R>> {
    const response = await this.respond(route, ...input);
    if (response.status === 204) return undefined as Answer<R>;
    return response.json().catch(() => Promise.reject(ApiError.unexpected(response))) as Promise<
      Answer<R>
    >;
  }

  /** Every item of a list, page by page. */
  async *items<R extends ListRoute>(route: R, ...[input]: Arguments<R>): AsyncGenerator<Item<R>> {
    let cursor: string | undefined;
    do {
      const next: unknown[] = [{ limit: 1000, ...input, ...(cursor && { cursor }) }];
      const page = (await this.call(route, ...(next as Arguments<R>))) as {
        items: Item<R>[];
        nextCursor: string | null;
      };
      yield* page.items;
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  }

  async all<R extends ListRoute>(route: R, ...input: Arguments<R>): Promise<Item<R>[]> {
    const items: Item<R>[] = [];
    for await (const item of this.items(route, ...input)) items.push(item);
    return items;
  }

  /** A successful answer, unread. */
  async respond<R extends Route>(route: R, ...[input]: Arguments<R>): Promise<Response> {
    const { body, headers, signal, ...parameters } = (input ?? {}) as LooseInput;
    const send = (await this.connection.loadFetch?.()) ?? fetch;
    const response = await send(this.urlOf(route, ...([parameters] as Arguments<R>)), {
      method: route.split(' ')[0],
      headers: { ...this.connection.headers, ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      redirect: 'manual',
      signal,
    }).catch((cause: unknown) => {
      if (signal?.aborted) throw cause;
      const message = `Gatehouse did not answer at ${this.connection.apiUrl}.`;
      throw new ApiError(0, 'unreachable', message, [], { cause });
    });
    if (!response.ok) throw await ApiError.of(response);
    return response;
  }

  urlOf<R extends Route>(route: R, ...[input]: Arguments<R>): string {
    const { apiUrl, slug = '' } = this.connection;
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries((input ?? {}) as Record<string, string | undefined>))
      if (value !== undefined) query.set(name, value);

    const path = route.slice(route.indexOf('/')).replace(/\{(\w+)\}/g, (_, name: string) => {
      const value = query.get(name) ?? '';
      query.delete(name);
      return segment(value);
    });
    const base = /^\/(v1\/|healthz|readyz)/.test(path) ? '' : `/v1/tenants/${segment(slug)}`;
    return `${apiUrl}${base}${path.replace(/^\/$/, '')}${query.size > 0 ? '?' : ''}${query.toString()}`;
  }
}

/** No encoding keeps an empty or a dot segment from leading to another route. */
function segment(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new ApiError(404, 'not_found', `Nothing is named "${name}".`);
  return encodeURIComponent(name);
}
