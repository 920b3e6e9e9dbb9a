import type { Keyring } from '#libs/keyring';
import type { Tip } from '../chain/head.js';
import {
  hashDetail,
  hashRecord,
  macOf,
  SALT_BYTES,
  searchColumnsIn,
  type ChainRecord,
  type StoredEvent,
} from '../record.js';

export interface Fault {
  readonly seq: number;
  readonly reason: string;
}

/** What is wrong with `event` as the record after `previous`, if anything. */
export function checkLink(
  keyring: Keyring,
  previous: Tip,
  event: StoredEvent,
  isErased = false,
): Fault | undefined {
  const seq = previous.seq + 1;
  if (event.seq > seq) return { seq, reason: 'the record is missing' };
  const reason = objection(keyring, event, previous, isErased);
  return reason === undefined ? undefined : { seq: event.seq, reason };
}

/** Whether Gatehouse made this record and its detail, whatever lies around it. */
export const isAuthentic = (keyring: Keyring, event: StoredEvent): boolean =>
  objection(keyring, event, undefined, false) === undefined;

function objection(
  keyring: Keyring,
  event: StoredEvent,
  previous: Tip | undefined,
  isErased: boolean,
): string | undefined {
  if (!hashRecord(event.record).equals(event.hash)) return 'the record does not match its hash';
  const text = event.record.toString();
  const key = keyring.find('audit', /"keyId":"([\w-]+)"/.exec(text)?.[1] ?? '');
  if (!key || !macOf(key, event.hash).equals(event.mac))
    return "the record was not made with the tenant's audit key";

  const record = JSON.parse(text) as ChainRecord;
  if (
    record.tenant !== keyring.tenantId ||
    record.seq !== event.seq ||
    (previous && record.seq !== previous.seq + 1)
  )
    return 'the record belongs elsewhere';
  if (previous && record.prev !== previous.hash.toString('hex'))
    return 'the record does not follow the one before it';
  if (record.type === 'audit.head_mismatch')
    return 'the end of the chain had been changed when this record was added';

  const columnsAgree =
    event.id === record.id &&
    Number(event.time) === Date.parse(record.time) &&
    event.type === record.type &&
    event.actorId === record.actor &&
    event.outcome === record.outcome;
  return objectionToDetail(event, record, isErased) ?? (columnsAgree ? undefined : COLUMN_MISMATCH);
}

const COLUMN_MISMATCH = 'a search column does not match the record';

function objectionToDetail(
  event: StoredEvent,
  record: ChainRecord,
  isErased: boolean,
): string | undefined {
  if (!event.salt || !event.detail) return isErased ? undefined : 'the detail is missing';
  if (event.salt.length !== SALT_BYTES || hashDetail(event.salt, event.detail) !== record.detail)
    return 'the detail does not match the record';
  const { callId, session, tool } = searchColumnsIn(event.detail);
  return event.callId === callId && event.session === session && event.tool === tool
    ? undefined
    : COLUMN_MISMATCH;
}
