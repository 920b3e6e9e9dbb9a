import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, type JsonObject } from '#libs/base/json';
import type { ServerProfile } from './handshake.js';
import type { VersionedPeer } from './versioned-peer.js';
import type { Incoming } from './peer.js';

const TIMEOUT_MS = 10_000;
const ACKNOWLEDGEMENT_MS = 1000;
const MAX_RETRY_MS = 30_000;

/** What a client has asked of a server for the future. It outlives any one connection. */
export class SubscriptionState {
  logLevel: string | undefined;
  readonly uris = new Set<string>();
  private listening: AbortController | undefined;
  private relistening = Promise.resolve<unknown[]>([]);

  /** Tells a new link of it all. */
  async restore(link: VersionedPeer, profile: ServerProfile, unrelated: Incoming): Promise<void> {
    if (link.era === 'stateless')
      return void (await this.listen(link, profile, unrelated, ACKNOWLEDGEMENT_MS));
    await link.peer.transport.listen?.();
    await this.sendLogLevel(link, profile);
    for (const uri of this.uris)
      await link.ask('resources/subscribe', { uri }, { timeoutMs: TIMEOUT_MS });
  }

  async sendLogLevel(link: VersionedPeer, { capabilities }: ServerProfile): Promise<void> {
    if (link.era === 'stateless' || !this.logLevel || !capabilities.logging) return;
    await link.ask('logging/setLevel', { level: this.logLevel }, { timeoutMs: TIMEOUT_MS });
  }

  /** After the URIs have changed. One at a time, since each stream replaces the last. */
  relisten(link: VersionedPeer, profile: ServerProfile, unrelated: Incoming): Promise<unknown[]> {
    return (this.relistening = this.relistening.then(() =>
      this.listen(link, profile, unrelated, TIMEOUT_MS),
    ));
  }

  /** Opens a stateless server's stream of changes, and gives the URIs that it accepted. */
  private async listen(
    link: VersionedPeer,
    { capabilities }: ServerProfile,
    unrelated: Incoming,
    ackTimeoutMs: number,
  ): Promise<unknown[]> {
    const announces = (list: string): true | undefined =>
      (isObject(capabilities[list]) && capabilities[list].listChanged === true) || undefined;
    const notifications = {
      toolsListChanged: announces('tools'),
      promptsListChanged: announces('prompts'),
      resourcesListChanged: announces('resources'),
      resourceSubscriptions: this.uris.size > 0 ? [...this.uris] : undefined,
    };
    const previous = this.listening;
    const { signal } = (this.listening = new AbortController());
    const accepted = await new Promise<unknown>((acknowledge) => {
      if (!Object.values(notifications).some(Boolean)) return acknowledge(undefined);
      setTimeout(acknowledge, ackTimeoutMs).unref();
      const related: Incoming = async (message, origin) => {
        if (message.method === 'notifications/subscriptions/acknowledged')
          acknowledge(message.params.notifications);
        else await unrelated(message, origin);
      };
      void keepOpen(link, { notifications }, related, signal).finally(() => acknowledge(undefined));
    });
    previous?.abort();
    return isObject(accepted) && Array.isArray(accepted.resourceSubscriptions)
      ? (accepted.resourceSubscriptions as unknown[])
      : [];
  }
}

async function keepOpen(
  link: VersionedPeer,
  params: JsonObject,
  related: Incoming,
  signal: AbortSignal,
): Promise<void> {
  for (let failures = 0; !signal.aborted && !link.peer.isClosed; failures++) {
    const started = Date.now();
    const response = await link
      .ask('subscriptions/listen', params, { related, signal })
      .catch(() => undefined);
    if (response?.error) return;
    if (Date.now() - started > MAX_RETRY_MS) failures = 0;
    await sleep(Math.min(100 * 2 ** failures, MAX_RETRY_MS), undefined, { ref: false });
  }
}
