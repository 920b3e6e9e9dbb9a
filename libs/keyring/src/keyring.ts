import { hkdfSync, randomBytes } from 'node:crypto';
import { IsNull, Not } from 'typeorm';
import { parse as uuidBytes, stringify as uuidText, v7 as uuid } from 'uuid';
import type { MasterKey } from '#libs/platform/config';
import { TenantKey, type KeyPurpose, type TenantTransaction } from '#libs/database';
import { keysIn, wrappingKey } from './master-key.js';
import { KEY_PURPOSES } from './purposes.js';
import { seal, unseal } from './seal.js';
import { unwrap, wrap } from './wrap.js';

export interface KeyedTransaction extends TenantTransaction {
  readonly keyring: Keyring;
}

export interface KeyMaterial {
  readonly id: string;
  readonly purpose: KeyPurpose;
  readonly active: boolean;
  readonly secret: Buffer;
}

const KEY_ID_BYTES = 16;

function newKey({ tenantId }: TenantTransaction, master: Buffer, purpose: KeyPurpose): TenantKey {
  const key = { tenantId, id: uuid(), purpose };
  return {
    ...key,
    state: 'active',
    wrapped: wrap(master, key, randomBytes(32)),
    createdAt: new Date(),
    rotateEvery: null,
    dueAt: null,
    replacedAt: null,
    replacedRunningMs: 0,
    retiredAt: null,
  };
}

/** Stores a new active key. The purpose must have none. */
export async function addKey(
  tx: TenantTransaction,
  masterKey: MasterKey,
  purpose: KeyPurpose,
): Promise<TenantKey> {
  const key = newKey(tx, await wrappingKey(tx, masterKey), purpose);
  await tx.manager.insert(TenantKey, key);
  return key;
}

/** A key for one other use, which tells nothing of the key that it comes from. */
export const deriveKey = ({ secret }: Pick<KeyMaterial, 'secret'>, use: string): Buffer =>
  Buffer.from(hkdfSync('sha256', secret, '', use, 32));

/** One tenant's keys, unwrapped with the master key. */
export class Keyring {
  constructor(
    readonly tenantId: string,
    private readonly keys: readonly KeyMaterial[],
  ) {}

  static async create(tx: TenantTransaction, masterKey: MasterKey): Promise<Keyring> {
    const master = await wrappingKey(tx, masterKey);
    const rows = KEY_PURPOSES.map((purpose) => newKey(tx, master, purpose));
    await tx.manager.insert(TenantKey, rows);
    return Keyring.load(tx, masterKey);
  }

  /** All but those that have been erased. */
  static async load(
    { manager, tenantId }: TenantTransaction,
    masterKey: MasterKey,
  ): Promise<Keyring> {
    const rows = await manager.findBy(TenantKey, { tenantId, wrapped: Not(IsNull()) });
    const keys = rows.flatMap(({ wrapped, ...row }) => {
      if (!wrapped) return [];
      const { secret } = unwrap(keysIn(masterKey), row, wrapped);
      return { id: row.id, purpose: row.purpose, active: row.state === 'active', secret };
    });
    return new Keyring(tenantId, keys);
  }

  active(purpose: KeyPurpose): KeyMaterial {
    const key = this.keys.find((candidate) => candidate.purpose === purpose && candidate.active);
    if (!key) throw new Error(`tenant ${this.tenantId} has no active ${purpose} key`);
    return key;
  }

  /** The keys whose signatures still count, the active one first. */
  inUse(purpose: KeyPurpose): KeyMaterial[] {
    return [
      this.active(purpose),
      ...this.keys.filter((key) => key.purpose === purpose && !key.active),
    ];
  }

  find(purpose: KeyPurpose, id: string): KeyMaterial | undefined {
    return this.keys.find((key) => key.purpose === purpose && key.id === id);
  }

  /** The result starts with the id of the data key, so it stays readable after a rotation. */
  encrypt(text: string, context: string): Buffer {
    const { id, secret } = this.active('data');
    return Buffer.concat([uuidBytes(id), seal(secret, Buffer.from(text), context)]);
  }

  decrypt(sealed: Buffer, context: string): string {
    const key = this.find('data', uuidText(sealed));
    if (!key) throw new Error(`the data key for ${context} is missing`);
    return unseal(key.secret, sealed.subarray(KEY_ID_BYTES), context).toString();
  }
}
