import type { EntityManager } from 'typeorm';
import { v7 as uuid } from 'uuid';
import type { AuditEvent } from '#libs/contracts/events';
import type { MasterKey } from '#libs/platform/config';
import { lockName, type Database } from '#libs/database';
import type { Keyring } from '#libs/keyring';
import { appendToChains, type Addition } from './append.js';
import { Batches, inBatch, type LogError } from '../batch.js';
import { chainEndIn, readEndRows, sealHead, type ChainEnd } from './head.js';
import {
  isChainedUpTo,
  lastIntakePosition,
  openEvent,
  type SealedEvent,
  type TimedEvent,
} from '../intake.js';
import type { ChainContext } from '../context.js';
import { KeyringCache } from '../keyring-cache.js';
import { link } from './link.js';
import { hashRecord } from '../record.js';

interface Taken extends SealedEvent {
  readonly isChained: boolean;
}

/** In one transaction. The tenants of a batch have equal shares, so that a backlog delays no other. */
const MOST_EVENTS = { ofTenant: 500, ofBatch: 1000 };
/** No chain grows this long, and a number cannot count far beyond it. */
const IMPOSSIBLE_SEQ = 2 ** 52;

const OWN_FAILURE = { actor: null, outcome: 'failure' } as const;

/** Not a row lock, since a tamperer may have removed the head. */
const lockOf = (tenantId: string): string => `audit-head/${tenantId}`;

/** A worker's way to chain the events of many tenants at once. */
export class Chainer {
  private readonly batches: Batches;
  private readonly keyrings: KeyringCache;

  constructor({ database, masterKey }: ChainContext, logError: LogError) {
    this.batches = new Batches(database, lockOf, logError);
    this.keyrings = new KeyringCache(masterKey);
  }

  /** Chains each tenant's next events, unless someone else is at it. Returns those that may have more. */
  chainNext(tenantIds: readonly string[]): Promise<string[]> {
    return this.batches.run(tenantIds, (manager, locked) =>
      chainPending(manager, this.keyrings, locked),
    );
  }
}

/** Chains all that is in the intake now, however fast more arrives. */
export async function drainIntake(
  database: Database,
  masterKey: MasterKey,
  tenantId: string,
  signal: AbortSignal,
): Promise<void> {
  const position = await database.forTenant(tenantId, lastIntakePosition);
  if (position === undefined) return;
  const keyrings = new KeyringCache(masterKey);
  const chainNext = async (manager: EntityManager): Promise<boolean> => {
    await lockName(manager, lockOf(tenantId));
    return (await chainPending(manager, keyrings, [tenantId])).length > 0;
  };
  while (await inBatch(database, chainNext)) {
    if (await database.forTenant(tenantId, (tx) => isChainedUpTo(tx, position))) return;
    signal.throwIfAborted();
  }
}

/**
 * Moves events from the tenants' intake to their chains, and returns those that may have more. It is
 * one transaction, which must hold their locks: a crash or a second worker loses and doubles nothing.
 */
async function chainPending(
  manager: EntityManager,
  keyrings: KeyringCache,
  tenantIds: readonly string[],
): Promise<string[]> {
  const share = Math.min(MOST_EVENTS.ofTenant, Math.ceil(MOST_EVENTS.ofBatch / tenantIds.length));
  const taken = await takeIntake(manager, tenantIds, share);
  if (taken.size === 0) return [];

  const additions: Addition[] = [];
  // Only now, since the last row may have been sealed with a key that was made a moment ago.
  for (const end of await readEndRows(manager, [...taken.keys()])) {
    const keyring = await keyrings.get(manager, end);
    const events = vet(keyring, taken.get(end.tenantId) ?? []);
    additions.push(additionOf(keyring, chainEndIn(keyring, end), events));
  }
  await appendToChains(manager, additions);
  return tenantIds.filter((id) => taken.get(id)?.length === share);
}

async function takeIntake(
  manager: EntityManager,
  tenantIds: readonly string[],
  share: number,
): Promise<Map<string, Taken[]>> {
  const rows = await manager.query<Taken[]>('SELECT * FROM take_intake($1, $2)', [
    tenantIds,
    share,
  ]);
  const byTenant = new Map<string, Taken[]>();
  for (const row of rows) {
    const own = byTenant.get(row.tenantId);
    if (own) own.push(row);
    else byTenant.set(row.tenantId, [row]);
  }
  return byTenant;
}

function additionOf(
  keyring: Keyring,
  { last, signed, vouchedFor }: ChainEnd,
  vetted: readonly TimedEvent[],
): Addition {
  const detail = { expectedSeq: signed?.seq ?? null };
  // Signing a new head would hide the damage, so it is written into the chain first.
  const events = vouchedFor
    ? vetted
    : [stamped({ ...OWN_FAILURE, type: 'audit.head_mismatch', detail }), ...vetted];
  // New records go past all that is there or should be, but for a row planted out of reach.
  const followsHead = signed && (signed.seq >= last.seq || last.seq >= IMPOSSIBLE_SEQ);
  const links = link(keyring, followsHead ? signed : last, events);
  return { events, links, head: sealHead(keyring, links.at(-1) ?? last) };
}

const stamped = (event: AuditEvent): TimedEvent => ({
  ...event,
  id: uuid(),
  time: new Date().toISOString(),
});

/** A forged or repeated row becomes an event that says so. */
function vet(keyring: Keyring, rows: readonly Taken[]): TimedEvent[] {
  const seen = new Set<string>();
  return rows.map((row) => {
    const event = openEvent(keyring, row);
    if (event && !row.isChained && !seen.has(row.id)) {
      seen.add(row.id);
      return event;
    }
    const cause = event ? 'repeat' : 'bad_mac';
    const detail = { cause, eventId: row.id, sha256: hashRecord(row.body).toString('hex') };
    return stamped({ ...OWN_FAILURE, type: 'audit.intake_rejected', detail });
  });
}
