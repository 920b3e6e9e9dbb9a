import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from './program.js';

export interface NewAgent {
  readonly id: string;
  readonly keyId: string;
  readonly apiKey: string;
}

export interface Verification {
  readonly status: string;
  readonly records: number;
  readonly firstBadSeq: number | null;
}

interface ReportRequest {
  readonly format: string;
  readonly from?: string;
  readonly to?: string;
}

export type Event = Record<string, unknown>;

async function send(
  method: string,
  url: string,
  key: string | undefined,
  body: unknown,
): Promise<Response> {
  const headers = key ? { authorization: `Bearer ${key}` } : undefined;
  return fetch(url, {
    method,
    headers,
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
}

async function expectOk<T>(response: Response): Promise<T> {
  const text = await response.text();
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}: ${text}`);
  return JSON.parse(text || 'null') as T;
}

/** A tenant, driven through the public API with its owner's key. */
export class Tenant {
  private constructor(
    readonly url: string,
    readonly id: string,
    readonly slug: string,
    readonly apiKey: string,
    readonly proxyUrl: string,
  ) {}

  static async signUp(
    apiUrl: string,
    slug = `t-${randomBytes(6).toString('hex')}`,
  ): Promise<Tenant> {
    const response = await send('POST', `${apiUrl}/v1/tenants`, undefined, {
      name: slug,
      slug,
      ownerEmail: 'owner@example.com',
    });
    const { id, apiKey, proxyUrl } =
      await expectOk<Record<'id' | 'apiKey' | 'proxyUrl', string>>(response);
    return new Tenant(`${apiUrl}/v1/tenants/${slug}`, id, slug, apiKey, proxyUrl);
  }

  request(method: string, path: string, body?: unknown, key = this.apiKey): Promise<Response> {
    return send(method, this.url + path, key, body);
  }

  /** Throws unless the API accepts it. */
  async api<T>(method: string, path: string, body?: unknown): Promise<T> {
    return expectOk<T>(await this.request(method, path, body));
  }

  addAgent(...roles: string[]): Promise<NewAgent> {
    return this.api('POST', '/agents', { name: `${roles.join('-')}-agent`, roles });
  }

  async events(filter: Record<string, string> = {}): Promise<Event[]> {
    const events: Event[] = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const query = new URLSearchParams({
        ...filter,
        limit: '1000',
        ...(cursor && { cursor }),
      }).toString();
      const page: { items: Event[]; nextCursor: string | null } = await this.api(
        'GET',
        `/audit/events?${query}`,
      );
      events.push(...page.items);
      cursor = page.nextCursor;
    }
    return events;
  }

  verify(patienceMs?: number): Promise<Verification> {
    return this.runJob('/audit/verifications', undefined, patienceMs);
  }

  async export(request: ReportRequest): Promise<string> {
    return (await this.download(request)).toString();
  }

  async download(request: ReportRequest): Promise<Buffer> {
    const { id } = await this.runJob<{ id: string; status: string }>('/reports', request);
    const response = await this.request('GET', `/reports/${id}/download`);
    return response.ok ? Buffer.from(await response.arrayBuffer()) : expectOk(response);
  }

  async runJob<T extends { status: string }>(
    path: string,
    body?: unknown,
    patienceMs = 45_000,
    pauseMs = 0,
  ): Promise<T> {
    const { id } = await this.api<{ id: string }>('POST', path, body);
    return eventually(async () => {
      const job = await this.api<T>('GET', `${path}/${id}`);
      return job.status === 'running' ? sleep(pauseMs, undefined) : job;
    }, patienceMs);
  }
}
