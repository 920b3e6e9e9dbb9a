import type { EntityManager } from 'typeorm';
import { AuditHead, type TenantTransaction } from '#libs/database';
import type { Keyring } from '#libs/keyring';
import type { ActiveKeys } from '../keyring-cache.js';
import { GENESIS_HASH, macOfHead } from '../record.js';

export type Tip = Pick<AuditHead, 'seq' | 'hash'>;

export interface ChainEnd {
  /** The last record that the table has. */
  readonly last: Tip;
  /** Whether the signed head says that this is where the chain ends. */
  readonly vouchedFor: boolean;
  /** Where an authentic head says that it ends. */
  readonly signed: Tip | undefined;
}

/** All null where a tamperer has removed the head. */
export interface HeadColumns {
  readonly headSeq: number | null;
  readonly headHash: Buffer | null;
  readonly headKey: string | null;
  readonly headMac: Buffer | null;
}

interface EndRow extends HeadColumns, ActiveKeys {
  readonly lastSeq: number | null;
  readonly lastHash: Buffer | null;
}

const GENESIS: Tip = { seq: 0, hash: GENESIS_HASH };

export function sealHead(keyring: Keyring, { seq, hash }: Tip): AuditHead {
  const key = keyring.active('audit');
  const head = { tenantId: keyring.tenantId, seq, hash };
  return { ...head, keyId: key.id, mac: macOfHead(key, head) };
}

export async function startChain({ manager }: TenantTransaction, keyring: Keyring): Promise<void> {
  await manager.insert(AuditHead, sealHead(keyring, GENESIS));
}

/** Nothing for a head that is not authentic. */
export function signedTip(
  keyring: Keyring,
  { headSeq: seq, headHash: hash, headKey, headMac }: HeadColumns,
): Tip | undefined {
  const key = keyring.find('audit', headKey ?? '');
  if (!key || seq === null || !hash) return undefined;
  const { tenantId } = keyring;
  return headMac?.equals(macOfHead(key, { tenantId, seq, hash })) ? { seq, hash } : undefined;
}

export const readEndRows = (
  manager: EntityManager,
  tenantIds: readonly string[],
): Promise<EndRow[]> => manager.query('SELECT * FROM chain_ends($1)', [tenantIds]);

export function chainEndIn(keyring: Keyring, row: EndRow | undefined): ChainEnd {
  const signed = row && signedTip(keyring, row);
  const last = row?.lastHash ? { seq: Number(row.lastSeq), hash: row.lastHash } : GENESIS;
  return { last, signed, vouchedFor: signed?.seq === last.seq && signed.hash.equals(last.hash) };
}

export async function readChainEnd(
  { manager, tenantId }: TenantTransaction,
  keyring: Keyring,
): Promise<ChainEnd> {
  const [row] = await readEndRows(manager, [tenantId]);
  return chainEndIn(keyring, row);
}
