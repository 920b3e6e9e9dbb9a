import type { EntityManager } from 'typeorm';
import { DatabaseUnavailable, type CheckpointRow } from '#libs/database';
import { StorageUnavailable } from '#libs/platform/storage';
import { Batches, inBatch, type LogError } from '../batch.js';
import { signedTip, type HeadColumns } from '../chain/head.js';
import type { ChainContext } from '../context.js';
import { KeyringCache, type ActiveKeys } from '../keyring-cache.js';
import { publish } from './external.js';
import { addCheckpoints, checkpointIn, markPublished } from './rows.js';
import { isDue, publishWaiting, sign } from './sign.js';
import { RollbackWatch, type CheckpointPair, type Watched } from './watch.js';

type State = HeadColumns &
  ActiveKeys & { readonly hasUnpublished: boolean } & (
    Omit<CheckpointRow, 'published'> | { readonly seq: null }
  );

/** Files are mostly waited for, but a comparison also takes one of the database's connections. */
const AT_ONCE = { files: 16, transactions: 4 };

const isOutage = (error: unknown): boolean =>
  error instanceof StorageUnavailable || error instanceof DatabaseUnavailable;

/** A worker's way to keep the checkpoints of many tenants at once. */
export class Checkpointer {
  private readonly batches: Batches;
  private readonly keyrings: KeyringCache;
  private readonly watch: RollbackWatch;
  /** The sweep names a tenant again while its file is being written. */
  private readonly underWay = new Set<string>();

  constructor(
    private readonly context: ChainContext,
    private readonly logError: LogError,
    complainOfLoss: LogError = () => undefined,
  ) {
    this.batches = new Batches(context.database, (id) => `checkpoint/${id}`, logError);
    this.keyrings = new KeyringCache(context.masterKey);
    this.watch = new RollbackWatch(context, complainOfLoss);
  }

  /** Signs each chain's head where that is due. Returns the tenants whose checkpoints call for a verification. */
  async keep(tenantIds: readonly string[]): Promise<string[]> {
    const free = tenantIds.filter((id) => !this.underWay.has(id));
    for (const id of free) this.underWay.add(id);
    let sightings: CheckpointPair[];
    try {
      sightings = await this.signAndPublish(free);
    } finally {
      for (const id of free) this.underWay.delete(id);
    }
    return this.findDoubtful(sightings);
  }

  private async signAndPublish(tenantIds: readonly string[]): Promise<CheckpointPair[]> {
    // Those with a checkpoint left over publish it first, so that nothing piles up while the storage is down.
    const leftOver = new Set<string>();
    const sightings = await this.batches.run(tenantIds, async (manager, locked) => {
      const states = await readStates(manager, locked);
      for (const { tenantId, hasUnpublished } of states) if (hasUnpublished) leftOver.add(tenantId);
      return this.signDue(
        manager,
        states.filter(({ hasUnpublished }) => !hasUnpublished),
      );
    });
    await this.publishAdded(sightings);

    const caughtUp = await this.each([...leftOver], AT_ONCE.transactions, (id) =>
      publishWaiting(this.context, id),
    );
    // What they have left now is forged, and must not hold back a real one.
    const later = await this.batches.run(caughtUp, async (manager, locked) =>
      this.signDue(manager, await readStates(manager, locked)),
    );
    await this.publishAdded(later);
    return [...sightings, ...later];
  }

  private async signDue(
    manager: EntityManager,
    states: readonly State[],
  ): Promise<CheckpointPair[]> {
    const sightings: CheckpointPair[] = [];
    for (const state of states) {
      const keyring = await this.keyrings.get(manager, state);
      const head = signedTip(keyring, state);
      const last = state.seq === null ? undefined : checkpointIn(state);
      const added = head && isDue(head, last) ? sign(keyring, head) : undefined;
      sightings.push({ keyring, last, added });
    }
    await addCheckpoints(
      manager,
      sightings.flatMap(({ added }) => added ?? []),
    );
    return sightings;
  }

  private async publishAdded(sightings: readonly CheckpointPair[]): Promise<void> {
    const { database, storage } = this.context;
    const added = sightings.flatMap(({ added }) => added ?? []);
    const published = await this.each(added, AT_ONCE.files, (each) => publish(storage, each));
    if (published.length > 0)
      await inBatch(database, (manager) => markPublished(manager, published));
  }

  private async findDoubtful(sightings: readonly CheckpointPair[]): Promise<string[]> {
    const doubtful: string[] = [];
    const batch: Watched[] = [];
    await this.each(sightings, sightings.length, (sighting) => {
      const watched = this.watch.note(sighting);
      if (watched) batch.push(watched);
      else doubtful.push(sighting.keyring.tenantId);
    });
    await this.each(RollbackWatch.toCompare(batch), AT_ONCE.transactions, async (watched) => {
      if (await this.watch.isBehind(watched)) doubtful.push(watched.keyring.tenantId);
    });
    return doubtful;
  }

  /** Returns the items that succeeded. One tenant's failure stops no other, but a run of outages ends the attempt. */
  private async each<Item>(
    items: readonly Item[],
    atOnce: number,
    work: (item: Item) => Promise<void> | void,
  ): Promise<Item[]> {
    const done: Item[] = [];
    const rest = items.values();
    let outages = 0;
    const loop = async (): Promise<void> => {
      for (const item of rest) {
        if (outages >= AT_ONCE.files || this.context.stopping.aborted) return;
        try {
          await work(item);
          done.push(item);
          outages = 0;
        } catch (error) {
          if (isOutage(error)) outages++;
          this.logError(error);
        }
      }
    };
    await Promise.all(Array.from({ length: atOnce }, loop));
    return done;
  }
}

const readStates = (manager: EntityManager, tenantIds: readonly string[]): Promise<State[]> =>
  manager.query('SELECT * FROM checkpoint_states($1)', [tenantIds]);
