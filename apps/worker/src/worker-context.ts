import { setMaxListeners } from 'node:events';
import { Inject, Injectable } from '@nestjs/common';
import { recordEvent, type AuditEvent } from '#libs/audit';
import type { Config, MasterKey } from '#libs/platform/config';
import { Database, DatabaseUnavailable, type TenantTransaction } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { CONFIG, LOG, STORAGE } from '#libs/nest';
import type { Logger } from '#libs/platform/log';
import type { Storage } from '#libs/platform/storage';
import type { WorkerMetrics } from '#libs/platform/telemetry';

export const METRICS = Symbol('WorkerMetrics');

/** What every job needs. */
@Injectable()
export class WorkerContext {
  private readonly controller = new AbortController();
  readonly stopping = this.controller.signal;

  constructor(
    @Inject(CONFIG) readonly config: Config,
    readonly database: Database,
    @Inject(LOG) readonly log: Logger,
    @Inject(STORAGE) readonly storage: Storage,
    @Inject(METRICS) readonly metrics?: WorkerMetrics,
  ) {
    // Each sweep and each running job listens.
    setMaxListeners(0, this.stopping);
  }

  stop(): void {
    this.controller.abort();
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
