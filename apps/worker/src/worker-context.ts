import { recordEvent, type AuditEvent } from '#libs/audit';
import type { Config, MasterKey } from '#libs/platform/config';
import { DatabaseUnavailable, type Database, type TenantTransaction } from '#libs/database';
import { Keyring } from '#libs/keyring';
import type { Logger } from '#libs/platform/log';
import { openStorage, type Storage } from '#libs/platform/storage';
import type { WorkerMetrics } from '#libs/platform/telemetry';

/** What every job needs. */
export class WorkerContext {
  readonly storage: Storage;

  constructor(
    readonly config: Config,
    readonly database: Database,
    readonly log: Logger,
    readonly stopping: AbortSignal,
    readonly metrics?: WorkerMetrics,
  ) {
    this.storage = openStorage(config);
  }

  get masterKey(): MasterKey {
    return this.config.masterKey;
  }

  async record(tx: TenantTransaction, event: AuditEvent): Promise<void> {
    await recordEvent(tx, await Keyring.load(tx, this.masterKey), event);
  }

  /** Such a job has no outcome yet: it stays `running`, and the sweep starts it again. */
  wasInterrupted(error: unknown): boolean {
    return this.stopping.aborted || error instanceof DatabaseUnavailable;
  }
}
