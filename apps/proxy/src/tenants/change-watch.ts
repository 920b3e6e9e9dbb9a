import { InFlightMap } from '#libs/base/hot-path';
import { throttledLogger, type Logger } from '#libs/platform/log';
import type { Snapshot } from './snapshot.js';
import type { Tenants } from './tenants.js';

interface Follower {
  version: number;
  /** It knows of the keys that had expired by then. */
  toldAt: number;
  readonly onChange: (latest: Snapshot) => void;
}

const POLL_EVERY_MS = 400;

/** Tells open streams and running calls of their tenant's changes and expired keys, within a second. */
export class ChangeWatch {
  private readonly followers = new Map<string, InFlightMap<Follower>>();
  private readonly polling = new Set<string>();
  private readonly timer = setInterval(() => this.poll(), POLL_EVERY_MS);
  private readonly logError: (error: unknown) => void;

  constructor(
    private readonly tenants: Tenants,
    log: Logger,
  ) {
    this.logError = throttledLogger(log, 'changes to tenants cannot be followed');
  }

  /** Returns the function that stops following. */
  follow(
    { slug, version }: Pick<Snapshot, 'slug' | 'version'>,
    onChange: Follower['onChange'],
  ): () => void {
    const followers = this.followers.get(slug) ?? new InFlightMap();
    this.followers.set(slug, followers);
    return followers.add({ version, toldAt: Date.now(), onChange });
  }

  close(): void {
    clearInterval(this.timer);
  }

  private poll(): void {
    for (const [slug, followers] of this.followers) {
      if (followers.size === 0) {
        this.followers.delete(slug);
      } else if (!this.polling.has(slug)) {
        this.polling.add(slug);
        void this.update(slug, followers)
          .catch(this.logError)
          .finally(() => this.polling.delete(slug));
      }
    }
  }

  private async update(slug: string, followers: InFlightMap<Follower>): Promise<void> {
    const latest = await this.tenants.confirm(slug);
    if (!latest) return;
    const now = Date.now();
    // An expiry raises no version.
    const lastExpiry = latest.expiries.reduce(
      (last, at) => (at <= now && at > last ? at : last),
      0,
    );
    for (const follower of followers) {
      if (follower.version > latest.version) continue;
      if (follower.version === latest.version && follower.toldAt >= lastExpiry) continue;
      follower.version = latest.version;
      follower.toldAt = now;
      follower.onChange(latest);
    }
  }
}
