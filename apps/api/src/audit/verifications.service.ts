import { Injectable } from '@nestjs/common';
import { newVerification, publicKeysOf } from '#libs/audit';
import { Verification } from '#libs/database';
import type { PublicKey } from '#libs/audit/evidence';
import { JobQueue } from '#libs/platform/queue';
import type { Actor } from '../access/actor.js';
import { listRows, NEWEST_FIRST, toPage, type ById, type Page } from '../http/paging.js';
import { requireRoomForJob } from '../store/quota.js';
import { rowById } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { verificationView, VerificationView } from './audit.schemas.js';

@Injectable()
export class VerificationsService {
  constructor(
    private readonly store: TenantStore,
    private readonly jobs: JobQueue,
  ) {}

  async start(actor: Actor): Promise<VerificationView> {
    const run = newVerification(actor.tenantId, { requestedBy: actor.id });
    await this.store.read(actor, async (tx) => {
      await requireRoomForJob(tx, Verification, 'verifications');
      await tx.manager.insert(Verification, run);
    });
    this.jobs.wake('verify', { tenantId: run.tenantId, id: run.id });
    return verificationView(run);
  }

  async publicKeys(actor: Actor, query: ById): Promise<Page<PublicKey>> {
    const keys = await this.store.withKeys(actor, ({ keyring }) =>
      Promise.resolve(publicKeysOf(keyring)),
    );
    const rest = keys.slice(keys.findIndex(({ keyId }) => keyId === query.cursor) + 1);
    return toPage(rest, query, ({ keyId }) => keyId);
  }

  list(actor: Actor, query: ById): Promise<Page<VerificationView>> {
    return this.store.read(actor, (tx) =>
      listRows(tx, Verification, query, verificationView, NEWEST_FIRST),
    );
  }

  async get(actor: Actor, id: string): Promise<VerificationView> {
    return verificationView(
      await this.store.read(actor, (tx) => rowById(tx, Verification, id, 'verification')),
    );
  }
}
