import { Inject, Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import type { Config } from '#libs/platform/config';
import { TenantKey, type KeyPurpose, type TenantTransaction } from '#libs/database';
import { KEY_PURPOSES, PURPOSES } from '#libs/keyring';
import { activeKey, retireKey, rotateKey, scheduleOf, updateKey } from '#libs/key-rotation';
import { CONFIG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { listRows, NEWEST_FIRST, type ById, type Page } from '../http/paging.js';
import { found, invalidField, Problem } from '../http/problem.js';
import { TenantStore } from '../store/tenant-store.js';
import { keyView, KeyView, RotatedKey, RotateKey, Schedule } from './keys.schemas.js';

/** Every key that still counts is unwrapped whenever its tenant is loaded. */
const KEYS_PER_DAY = 100;

@Injectable()
export class KeysService {
  constructor(
    private readonly store: TenantStore,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  list(actor: Actor, query: ById): Promise<Page<KeyView>> {
    return this.store.read(actor, (tx) => listRows(tx, TenantKey, query, keyView, NEWEST_FIRST));
  }

  rotate(actor: Actor, name: string, { retireNow }: RotateKey): Promise<RotatedKey> {
    const purpose = purposeNamed(name);
    if (retireNow && !PURPOSES[purpose].mayRetireAtOnce) {
      const message = `is not possible for the ${purpose} key, since what is stored needs it`;
      throw invalidField('retireNow', message);
    }
    return this.store.change(actor, async (tx) => {
      if (!retireNow) await requireRoomToday(tx, purpose);
      const keyId = await rotateKey(tx, this.config.masterKey, purpose, 'request');
      if (retireNow) {
        const retiring = { tenantId: tx.tenantId, purpose, state: 'retiring' as const };
        for (const key of await tx.manager.findBy(TenantKey, retiring))
          await retireKey(tx, key, 'request');
      }
      return { keyId };
    });
  }

  schedule(actor: Actor, name: string, { every }: Schedule): Promise<KeyView> {
    const purpose = purposeNamed(name);
    return this.store.change(actor, async (tx) => {
      const key = found(await activeKey(tx, purpose), 'key');
      const schedule = scheduleOf(key, every);
      await updateKey(tx, key, schedule);
      await tx.record('key.scheduled', { purpose, every, before: key.rotateEvery });
      return keyView({ ...key, ...schedule });
    });
  }
}

function purposeNamed(name: string): KeyPurpose {
  const purpose = KEY_PURPOSES.find((known) => known === name);
  if (purpose) return purpose;
  throw new Problem('not_found', `A key's purpose is one of: ${KEY_PURPOSES.join(', ')}.`);
}

async function requireRoomToday(
  { manager, tenantId }: TenantTransaction,
  purpose: KeyPurpose,
): Promise<void> {
  const createdAt = MoreThan(new Date(Date.now() - 86_400_000));
  if ((await manager.countBy(TenantKey, { tenantId, purpose, createdAt })) >= KEYS_PER_DAY)
    throw new Problem(
      'limit_reached',
      `A tenant can make at most ${KEYS_PER_DAY} ${purpose} keys in a day.`,
    );
}
