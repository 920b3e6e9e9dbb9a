import { randomBytes } from 'node:crypto';
import type { Keyring } from '#libs/keyring';
import type { Tip } from './head.js';
import type { TimedEvent } from '../intake.js';
import {
  encodeRecord,
  hashDetail,
  hashRecord,
  macOf,
  SALT_BYTES,
  searchColumns,
  type StoredEvent,
} from '../record.js';

/** The records that these events become after `after`. */
export function link(keyring: Keyring, after: Tip, events: readonly TimedEvent[]): StoredEvent[] {
  const key = keyring.active('audit');
  const salts = randomBytes(SALT_BYTES * events.length);
  let { seq, hash } = after;
  return events.map((event, index) => {
    const { id, time, type, actor, outcome } = event;
    const salt = salts.subarray(index * SALT_BYTES, (index + 1) * SALT_BYTES);
    const detail = Buffer.from(JSON.stringify(event.detail));
    const record = encodeRecord({
      version: 1,
      tenant: keyring.tenantId,
      seq: ++seq,
      id,
      time,
      type,
      actor,
      outcome,
      keyId: key.id,
      prev: hash.toString('hex'),
      detail: hashDetail(salt, detail),
    });
    hash = hashRecord(record);
    const { callId, session, tool } = searchColumns(event.detail);
    const mac = macOf(key, hash);
    return {
      seq,
      record,
      hash,
      mac,
      salt,
      detail,
      id,
      time: new Date(time),
      type,
      actorId: actor,
      outcome,
      callId,
      session,
      tool,
    };
  });
}
