import { setTimeout as sleep } from 'node:timers/promises';
import { Batcher } from '#libs/base/async';
import { binaryArray, DatabaseUnavailable, type Database } from '#libs/database';
import type { Keyring } from '#libs/keyring';
import { throttledLogger, type Logger } from '#libs/platform/log';
import type { AuditEvent } from '#libs/contracts/events';
import { sealEvent, type SealedEvent } from './intake.js';

interface Entry {
  readonly event: SealedEvent;
  readonly version?: number;
  readonly approvalScope?: Buffer;
}

const MAX_BATCH = 500;
const MAX_BACKLOG = 20_000;
/** Long enough for a result to share the commit of its caller's next call. */
const LINGER_MS = 3;
const RETRY_MS = 500;
const CLOSE_TIMEOUT_MS = 3000;

/** The proxy's way into the intake: one statement in flight, shared by all tenants. */
export class GroupCommit {
  private readonly batcher: Batcher<Entry, Set<string>>;
  private readonly logError: (error: unknown) => void;
  private readonly flushing = new Set<Promise<void>>();
  private deferred: Entry[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly database: Database,
    log: Logger,
  ) {
    this.batcher = new Batcher((entries) => this.insert(entries), MAX_BATCH);
    this.logError = throttledLogger(log, 'events cannot be recorded');
  }

  get backlog(): number {
    return this.batcher.backlog + this.deferred.length;
  }

  /**
   * Resolves to true once the event is on the database's disk. It stores nothing, and resolves to
   * false, if the tenant is no longer at `version` or has an open approval in `approvalScope`.
   * After a rejection the event may or may not be stored, and is not tried again.
   */
  async commit(
    keyring: Keyring,
    event: AuditEvent,
    { version, approvalScope }: Omit<Entry, 'event'>,
  ): Promise<boolean> {
    if (this.batcher.backlog >= MAX_BACKLOG)
      throw new DatabaseUnavailable('too many events are waiting');
    this.flush();
    const entry = { event: sealEvent(keyring, event), version, approvalScope };
    return !(await this.batcher.add(entry)).has(entry.event.id);
  }

  /** For what has already happened. It is kept through an outage, but not through a crash. */
  commitSoon(keyring: Keyring, event: AuditEvent): void {
    this.defer([{ event: sealEvent(keyring, event) }], LINGER_MS);
  }

  /** What is still kept is tried for a few seconds more, in case the database is about to be back. */
  async close(): Promise<void> {
    for (const deadline = Date.now() + CLOSE_TIMEOUT_MS; ; await sleep(RETRY_MS)) {
      this.flush();
      await Promise.all(this.flushing);
      if (this.deferred.length === 0 || Date.now() > deadline) break;
    }
    clearTimeout(this.timer);
  }

  private defer(entries: Entry[], delayMs: number): void {
    if (this.deferred.length >= MAX_BACKLOG)
      return this.logError('too many are waiting, and some were dropped');
    for (const entry of entries) this.deferred.push(entry);
    this.timer ??= setTimeout(() => this.flush(), delayMs);
  }

  private flush(): void {
    if (this.deferred.length === 0) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    const added = this.deferred.map((entry) =>
      this.batcher.add(entry).catch(() => this.defer([entry], RETRY_MS)),
    );
    this.deferred = [];
    const done: Promise<void> = Promise.all(added).then(() => void this.flushing.delete(done));
    this.flushing.add(done);
  }

  private async insert(entries: Entry[]): Promise<Set<string>> {
    const columns = [
      binaryArray.uuid(entries.map(({ event }) => event.tenantId)),
      binaryArray.integer(entries.map(({ version }) => version ?? null)),
      binaryArray.uuid(entries.map(({ event }) => event.id)),
      binaryArray.uuid(entries.map(({ event }) => event.keyId)),
      binaryArray.bytea(entries.map(({ event }) => event.body)),
      binaryArray.bytea(entries.map(({ event }) => event.mac)),
      binaryArray.bytea(entries.map(({ approvalScope }) => approvalScope ?? null)),
    ];
    try {
      const sql = 'SELECT record_events($1, $2, $3, $4, $5, $6, $7) AS id';
      return new Set(
        (await this.database.acrossTenants<{ id: string }>(sql, columns)).map(({ id }) => id),
      );
    } catch (error) {
      this.logError(error);
      throw error;
    } finally {
      // `pg` keeps a query's values alive until the next full collection.
      columns.length = 0;
    }
  }
}
