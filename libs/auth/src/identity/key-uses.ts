import { LRUCache } from 'lru-cache';
import { lockTenant, type Database } from '#libs/database';
import { throttledLogger, type Logger } from '#libs/platform/log';

const PRECISION_MS = 60_000;
const WRITE_AFTER_MS = 1000;

/** When each API key was last used, to the minute. It is written in the background, never on a call's path. */
export class KeyUses {
  private readonly noted = new LRUCache<string, true>({ max: 100_000, ttl: PRECISION_MS });
  private readonly logError: (error: unknown) => void;
  private waiting = new Map<string, Map<string, Date>>();
  private writing = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly database: Database,
    log: Logger,
  ) {
    this.logError = throttledLogger(log, 'the use of API keys cannot be saved');
  }

  note(tenantId: string, keyId: string): void {
    if (this.noted.has(keyId)) return;
    this.noted.set(keyId, true);
    const uses = this.waiting.get(tenantId) ?? new Map<string, Date>();
    this.waiting.set(tenantId, uses.set(keyId, new Date()));
    this.timer ??= setTimeout(() => void this.flush(), WRITE_AFTER_MS).unref();
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { waiting } = this;
    this.waiting = new Map();
    this.writing = this.writing.then(async () => {
      for (const [tenantId, uses] of waiting) await this.write(tenantId, uses);
    });
    return this.writing;
  }

  private async write(tenantId: string, uses: ReadonlyMap<string, Date>): Promise<void> {
    try {
      await this.database.forTenant(tenantId, async (tx) => {
        // Whoever writes several of a tenant's keys takes this first, or two could deadlock.
        await lockTenant(tx);
        await tx.manager.query(
          `UPDATE api_keys k SET last_used_at = greatest(k.last_used_at, used.at)
           FROM unnest($2::uuid[], $3::timestamptz[]) used (id, at)
           WHERE k.tenant_id = $1 AND k.id = used.id AND used.at <= coalesce(k.revoked_at, used.at)`,
          [tenantId, [...uses.keys()], [...uses.values()]],
        );
      });
    } catch (error) {
      this.logError(error);
      // Their next use tries again.
      for (const keyId of uses.keys()) this.noted.delete(keyId);
    }
  }
}
