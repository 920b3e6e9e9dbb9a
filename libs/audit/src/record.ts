import { createHmac, hash as digestOf } from 'node:crypto';
import type { AuditDetailRow, AuditHead, AuditLogRow } from '#libs/database';
import type { JsonObject } from '#libs/base/json';
import type { KeyMaterial } from '#libs/keyring';

/** The format of docs/reference/evidence-format.md. Released chains depend on every byte of it. */
export interface ChainRecord {
  readonly version: 1;
  readonly tenant: string;
  readonly seq: number;
  readonly id: string;
  readonly time: string;
  readonly type: string;
  readonly actor: string | null;
  readonly outcome: string;
  readonly keyId: string;
  readonly prev: string;
  readonly detail: string;
}

/** A chain row with its detail, if that is still there. */
export type StoredEvent = Omit<AuditLogRow, 'tenantId'> & {
  [Column in Exclude<keyof AuditDetailRow, 'tenantId' | 'seq'>]: AuditDetailRow[Column] | null;
};

export const GENESIS_HASH = Buffer.alloc(32);
export const SALT_BYTES = 16;

/** With its keys in this order, and only texts and integers, `JSON.stringify` writes RFC 8785's form. */
export function encodeRecord(record: ChainRecord): Buffer {
  const { actor, detail, id, keyId, outcome, prev, seq, tenant, time, type, version } = record;
  return Buffer.from(
    JSON.stringify({ actor, detail, id, keyId, outcome, prev, seq, tenant, time, type, version }),
  );
}

/** By way of text, since a buffer from Node's pool is much cheaper than one of its own. */
export const hashRecord = (record: Buffer): Buffer =>
  Buffer.from(digestOf('sha256', record, 'binary'), 'latin1');

export const hashDetail = (salt: Buffer, detail: Buffer): string =>
  digestOf('sha256', Buffer.concat([salt, detail]), 'hex');

/** The HMAC-SHA256 of the parts, one after the other. By way of text, as above. */
export function macOf(key: KeyMaterial, ...parts: (string | Buffer)[]): Buffer {
  const hmac = createHmac('sha256', key.secret);
  for (const part of parts) hmac.update(part);
  return Buffer.from(hmac.digest('binary'), 'latin1');
}

/** Unlike any record's MAC, so the head cannot be moved back to an earlier record. */
export function macOfHead(
  key: KeyMaterial,
  { tenantId, seq, hash }: Pick<AuditHead, 'tenantId' | 'seq' | 'hash'>,
): Buffer {
  return macOf(key, `head/${tenantId}/${seq}/`, hash);
}

/** JSON's own escapes, because a text column takes no NUL and no half of a surrogate pair. */
export const searchKey = (value: unknown): string | null =>
  typeof value === 'string' ? JSON.stringify(value.slice(0, 400)).slice(1, -1) : null;

const PLAIN = '"([ !#-\\[\\]-~]{0,400})"';
const OPENING_OF_CALL = new RegExp(
  `^\\{"callId":${PLAIN},"session":(?:null|${PLAIN}),"tool":${PLAIN}`,
);

/** Most details open with these three in plain ASCII, which spares parsing the rest. */
export function searchColumnsIn(detail: Buffer): ReturnType<typeof searchColumns> {
  const [, callId, session = null, tool] =
    OPENING_OF_CALL.exec(detail.toString('latin1', 0, 300)) ?? [];
  if (callId !== undefined && tool !== undefined) return { callId, session, tool };
  return searchColumns(JSON.parse(detail.toString()) as JsonObject);
}

export function searchColumns(
  detail: JsonObject,
): Pick<AuditDetailRow, 'callId' | 'session' | 'tool'> {
  return {
    callId: searchKey(detail.callId),
    session: searchKey(detail.session),
    tool: searchKey(detail.tool),
  };
}
