import { LIMITS } from '#libs/platform/config';
import { RawObject } from '#libs/base/json';
import { mapInSlices } from '../threads/slices.js';
import { onAnswer } from '../threads/pool.js';
import type { Client } from '../exchange/client.js';

export const LISTS = {
  prompt: { method: 'prompts/list', field: 'prompts', keyField: 'name' },
  resource: { method: 'resources/list', field: 'resources', keyField: 'uri' },
  template: {
    method: 'resources/templates/list',
    field: 'resourceTemplates',
    keyField: 'uriTemplate',
  },
} as const;
export type ListKind = keyof typeof LISTS;

export interface Keyed {
  /** A prompt's name, a resource's URI, or a template. */
  readonly key: string;
}

export interface Listed extends Keyed {
  readonly raw: RawObject;
}

/** An item that cannot be named cannot be judged, and is left out. */
export async function listed(kind: ListKind, texts: readonly string[]): Promise<Listed[]> {
  const items = await mapInSlices(texts, (text) => {
    const raw = RawObject.of(text);
    const written = raw.get(LISTS[kind].keyField);
    const key = written?.startsWith('"') ? (JSON.parse(written) as string) : undefined;
    return key !== undefined && key.length <= LIMITS.uriLength ? { key, raw } : undefined;
  });
  return items.filter((item) => item !== undefined);
}

const REMEMBER_MS = 30_000;
const REMEMBERED_LINKS = 200;

/** What one server lists beside tools. The combined URL remembers the keys, to know whose a URI is. */
export class Listings {
  private readonly remembered = new Map<
    ListKind,
    { readonly until: number; readonly keys: Keyed[] }
  >();
  private readonly late = new Map<ListKind, Listed[]>();
  private readonly links = new Set<string>();

  constructor(
    private readonly listAll: (method: string, field: string, client: Client) => Promise<string[]>,
  ) {}

  /** A list that came too late for one listing serves the next, or a slow server's would never be shown. */
  keepForNextListing(kind: ListKind, items: Listed[]): void {
    this.late.set(kind, items);
    setTimeout(() => this.late.delete(kind), REMEMBER_MS).unref();
  }

  async forListing(kind: ListKind, client: Client): Promise<Listed[]> {
    return this.late.get(kind) ?? this.fetch(kind, client);
  }

  private async fetch(kind: ListKind, client: Client): Promise<Listed[]> {
    const items = await listed(
      kind,
      await this.listAll(LISTS[kind].method, LISTS[kind].field, client),
    );
    this.remembered.set(kind, {
      until: performance.now() + REMEMBER_MS,
      keys: items.map(({ key }) => ({ key })),
    });
    return items;
  }

  async recent(kind: ListKind, client: Client): Promise<Keyed[]> {
    const known = this.remembered.get(kind);
    return known && performance.now() < known.until ? known.keys : this.fetch(kind, client);
  }

  forget(): void {
    this.remembered.clear();
    this.late.clear();
  }

  /** A result may link to a resource that no list has. */
  async noteLinks(tenantId: string, result: string): Promise<void> {
    const input = { result, atMost: REMEMBERED_LINKS };
    for (const uri of await onAnswer(tenantId, result.length, 'findLinks', input)) {
      const [oldest] = this.links.size < REMEMBERED_LINKS ? [] : this.links;
      if (oldest) this.links.delete(oldest);
      this.links.add(uri);
    }
  }

  wasLinked(uri: string): boolean {
    return this.links.has(uri);
  }
}
