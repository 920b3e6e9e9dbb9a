import { Not } from 'typeorm';
import { CheckpointRow, Verification, type TenantTransaction } from '#libs/database';
import type { Gap } from '#libs/audit/evidence';
import { Keyring } from '#libs/keyring';
import type { ChainContext } from '../context.js';
import { hashAt } from '../tail.js';
import { isKnownLoss, Notices } from '../verify/notices.js';
import { listExternal, nameOf, type CheckpointSummary } from './external.js';
import { checkpointIn, checkpointsBetween } from './rows.js';

type Context = Omit<ChainContext, 'stopping'>;

const PAGE = 1000;

/** What a tenant's rows say of its checkpoints, and whether the storage bears that out. */
export interface Survey {
  readonly tenantId: string;
  readonly gaps: readonly Gap[];
  /** Of the first and the last checkpoint that were published. Nothing if none was. */
  readonly inStorage: 'both' | 'one' | 'neither' | undefined;
  /** Where a rollback is likeliest to show: at the end, or where the last verification found a break. */
  readonly recentFrom: number;
}

async function published(
  { manager, tenantId }: TenantTransaction,
  order: 'ASC' | 'DESC',
): Promise<CheckpointSummary | undefined> {
  const row = await manager.findOne(CheckpointRow, {
    where: { tenantId, published: true },
    order: { seq: order, time: order },
  });
  return row ? checkpointIn(row) : undefined;
}

async function isStored({ storage }: Context, summary: CheckpointSummary): Promise<boolean> {
  const file = await storage.read(nameOf(summary));
  file?.destroy();
  return file !== undefined;
}

/** It takes the same time for a chain of any length, and changes nothing. */
export async function surveyCheckpoints(context: Context, tenantId: string): Promise<Survey> {
  const { gaps, first, last, verified } = await context.database.forTenant(
    tenantId,
    async (tx) => ({
      gaps: await Notices.gaps(tx, await Keyring.load(tx, context.masterKey)),
      first: await published(tx, 'ASC'),
      last: await published(tx, 'DESC'),
      verified: await tx.manager.findOne(Verification, {
        where: { tenantId, status: Not('running' as const) },
        order: { runningMs: 'DESC', id: 'DESC' },
      }),
    }),
  );
  const recentFrom = Math.min(last?.seq ?? 0, verified?.firstBadSeq ?? Infinity);
  if (!first || !last) return { tenantId, gaps, recentFrom, inStorage: undefined };
  const found = await Promise.all([first, last].map((each) => isStored(context, each)));
  const inStorage = found.every(Boolean) ? 'both' : found.some(Boolean) ? 'one' : 'neither';
  return { tenantId, gaps, recentFrom, inStorage };
}

/** Whether the storage has a checkpoint that the database lacks, and that no recovery has recorded. */
export async function compareWithStorage(
  { database, storage }: Context,
  { tenantId, gaps }: Survey,
  fromSeq: number,
  deadline: number,
): Promise<'agrees' | 'behind' | 'unfinished'> {
  async function lacksAny(page: readonly CheckpointSummary[]): Promise<boolean> {
    const [first, last] = [page.at(0), page.at(-1)];
    if (!first || !last) return false;
    return database.forTenant(tenantId, async (tx) => {
      const known = new Set((await checkpointsBetween(tx, first.seq, last.seq)).map(nameOf));
      if (page.some((summary) => !known.has(nameOf(summary)))) return true;
      return (await hashAt(tx, last.seq)) !== last.hash;
    });
  }

  const page: CheckpointSummary[] = [];
  for await (const summary of listExternal(storage, tenantId, fromSeq)) {
    if (Date.now() > deadline) return (await lacksAny(page)) ? 'behind' : 'unfinished';
    if (isKnownLoss(summary, gaps)) continue;
    if (page.push(summary) === PAGE && (await lacksAny(page.splice(0)))) return 'behind';
  }
  return (await lacksAny(page)) ? 'behind' : 'agrees';
}

/** For a tenant that the database does not have: whether it began before one of these recoveries. */
export async function predatesRecovery(
  { storage }: Context,
  tenantId: string,
  gaps: readonly Gap[],
): Promise<boolean> {
  if (gaps.length === 0) return false;
  const { value: first } = await listExternal(storage, tenantId, 0).next();
  return gaps.some(({ time }) => !first || first.time <= time);
}
