import { LIMITS } from '#libs/platform/config';
import { FairCapacity } from '#libs/platform/inbound';
import type { Peers } from '#libs/platform/state';
import { describeSize } from '#libs/base/units';
import type { Endpoint } from '../tenants/catalog.js';
import type { Snapshot } from '../tenants/snapshot.js';
import type { Tenants } from '../tenants/tenants.js';
import type { ListName, SharedSubscription } from '../upstream/downstream.js';

/** Long, because common clients do not start a new session when theirs has ended. */
export const LIFETIME_MS = 86_400_000;
export const RENEW_MS = LIFETIME_MS / 24;
const LEVEL = 'level';
/** What a message counts for beside its text, so that their number is bounded too. */
const MESSAGE_BYTES = 1024;

const inFlight = new FairCapacity(
  LIMITS.bytesBetweenProxies,
  `the limit of ${describeSize(LIMITS.bytesBetweenProxies)} on the way to other proxies`,
);

/** What one proxy tells the others of a session. It has checked and masked all of it. */
export type ReplicaMessage =
  /** A client's answer to a server's question, or its progress with one. */
  | { readonly kind: 'answer'; readonly text: string }
  /** A server's message for the client's stream. */
  | { readonly kind: 'say'; readonly text: string }
  | { readonly kind: 'cancel'; readonly requestId: string }
  | { readonly kind: 'level'; readonly level: string }
  | { readonly kind: 'subscribed'; readonly subscription: SharedSubscription }
  | { readonly kind: 'unsubscribed'; readonly shown: string }
  | { readonly kind: 'listChanged'; readonly server: string; readonly list: ListName }
  /** A stream opens. A proxy that has a newer one takes this message. */
  | { readonly kind: 'listening'; readonly id: string }
  | { readonly kind: 'roots' | 'inUse' | 'end' };

/** A session at this proxy. */
interface LocalSession {
  readonly key: string;
  readonly owner: { readonly tenantId: string; readonly endpoint: Endpoint };
  readonly isBusy: boolean;
  readonly lastActive: number;
  receive(message: ReplicaMessage): Promise<boolean>;
}

/**
 * The same session at the other proxies. Its key names the tenant, the caller and the URL; messages
 * are sealed to it, so Redis can neither read one nor pass it to another session.
 */
export class Replicas {
  private notesReadAt = performance.now();

  constructor(
    private readonly peers: Peers,
    private readonly tenants: Tenants,
    private readonly session: LocalSession,
  ) {}

  listen(): Promise<void> {
    return this.peers.listen(this.session.key, async (sealed) =>
      this.session.receive(await this.unseal(Buffer.from(sealed, 'base64'))),
    );
  }

  /** For a session that began at another proxy. */
  async join(): Promise<void> {
    await this.listen();
    const level = (await this.notes()).get(LEVEL);
    if (level) await this.session.receive({ kind: 'level', level });
  }

  leave(): void {
    this.peers.leave(this.session.key);
  }

  /** Whether another proxy took it. Throws if that cannot be known, or there is no room to ask. */
  async ask(message: ReplicaMessage): Promise<boolean> {
    const { key, owner } = this.session;
    const json = JSON.stringify(message);
    const size = Buffer.byteLength('text' in message ? message.text : json);
    if (size > LIMITS.messageBetweenProxies) return false;
    const refusal = inFlight.take(owner.tenantId, size + MESSAGE_BYTES);
    if (refusal) throw refusal;
    try {
      const { keyring } = this.tenants.cached(owner.endpoint.slug) ?? (await this.latest());
      return await this.peers.tell(key, keyring.encrypt(json, key).toString('base64'));
    } finally {
      inFlight.give(owner.tenantId, size + MESSAGE_BYTES);
    }
  }

  /** For what has succeeded here whether or not the others hear of it. */
  tell(message: ReplicaMessage): Promise<boolean> {
    return this.ask(message).catch(() => false);
  }

  async setLogLevel(level: string): Promise<void> {
    await this.note(LEVEL, level);
    await this.tell({ kind: 'level', level });
  }

  async subscribed(subscription: SharedSubscription): Promise<void> {
    const { shown, ...rest } = subscription;
    // The server has accepted it, so its answer goes to the client in any case.
    await this.note(`uri ${shown}`, JSON.stringify(rest)).catch(() => undefined);
    await this.tell({ kind: 'subscribed', subscription });
  }

  async unsubscribed(shown: string): Promise<void> {
    await this.note(`uri ${shown}`, undefined);
    await this.tell({ kind: 'unsubscribed', shown });
  }

  async subscriptions(): Promise<SharedSubscription[]> {
    return [...(await this.notes())]
      .filter(([name]) => name !== LEVEL)
      .map(([name, value]) => ({
        ...(JSON.parse(value) as SharedSubscription),
        shown: name.slice('uri '.length),
      }));
  }

  /** The notes last as long as the session is in use. */
  keepNotes(): void {
    const inUse = this.session.isBusy || this.session.lastActive > this.notesReadAt;
    if (inUse && performance.now() - this.notesReadAt > RENEW_MS) void this.notes();
  }

  async end(): Promise<void> {
    await Promise.all([this.tell({ kind: 'end' }), this.peers.dropNotes(this.session.key)]);
  }

  private note(name: string, value: string | undefined): Promise<void> {
    return this.peers.note(this.session.key, name, value, LIFETIME_MS);
  }

  private notes(): Promise<Map<string, string>> {
    this.notesReadAt = performance.now();
    return this.peers.notes(this.session.key, LIFETIME_MS).catch(() => new Map<string, string>());
  }

  private async unseal(sealed: Buffer): Promise<ReplicaMessage> {
    const { key, owner } = this.session;
    const open = ({ keyring }: Snapshot): ReplicaMessage =>
      JSON.parse(keyring.decrypt(sealed, key)) as ReplicaMessage;
    try {
      return open(this.tenants.cached(owner.endpoint.slug) ?? (await this.latest()));
    } catch {
      // The sender may have a newer data key.
      return open(await this.latest());
    }
  }

  private async latest(): Promise<Snapshot> {
    const tenant = await this.tenants.confirm(this.session.owner.endpoint.slug);
    if (!tenant) throw new Error("a session's tenant is gone");
    return tenant;
  }
}
